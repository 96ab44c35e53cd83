// Every message is accounted for, by partition and offset, through faults that need only one broker.
#include "tests/kernels/simulator_control.h"
#include "tests/support/background_program.h"
#include "tests/support/kafka_admin.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/ledger.h"
#include "tests/support/loopback_registry.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

#include <QFile>
#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace millrace;
using namespace millrace::test;

namespace {

int64_t linesOf(std::string_view text) {
    return std::ranges::count(text, '\n');
}

std::string contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "";
}

/// A named pipe that is read only when the test says so.
class Pipe {
public:
    explicit Pipe(const std::filesystem::path& path)
        : descriptor_(mkfifo(path.c_str(), 0600) == 0 ? open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                                      : -1) {}
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() { close(descriptor_); }

    /// All that has ever come through.
    const std::string& drain() {
        std::array<char, 65'536> block{};
        for (int idle = 0; idle < 20;)
            if (const ssize_t count = read(descriptor_, block.data(), block.size()); count > 0) {
                text_.append(block.data(), count);
                idle = 0;
            } else {
                ++idle;
                usleep(500);
            }
        return text_;
    }

private:
    int descriptor_;
    std::string text_;
};

} // namespace

class FaultsBrokerTest : public QObject {
    Q_OBJECT

    std::optional<Folder> folder_;
    std::string topic_;

    Pipeline copying(const std::string& path, const std::string& until = "") const {
        return chain({test::json(fmt::format("kafka {{'topic': '{}', 'until': '{}'}}", topic_, until)),
                      Ledger::keeping, test::json(fmt::format("out=write_file {{'path': '{}'}}", path))});
    }
    QStringList running(const Pipeline& pipeline) const {
        return {"run",      folder_->write("job.json", toJson(pipeline)),
                "--device", "cpu",
                "-b",       brokerAddress().c_str()};
    }
    /// Gives the program a disk of 1 MiB at `disk`, of which three quarters are taken.
    QStringList onSmallDisk() const {
        const QString disk = (folder_->path() / "disk").c_str();
        std::filesystem::create_directory(disk.toStdString());
        return {"unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-ec",
                "mount -t tmpfs -o size=1m none \"$0\"; head -c 768k /dev/zero >\"$0/ballast\"; exec \"$@\"",
                disk};
    }
    bool canMount() const { return runProgram("env", onSmallDisk() << "true").exitCode == 0; }
    QString onDiskOf(const BackgroundProgram& program, const char* name) const {
        return QString("/proc/%1/root%2/disk/%3").arg(program.id()).arg(folder_->path().c_str(), name);
    }

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_BROKER(); }
    void init() {
        folder_.emplace();
        topic_ = createTopic("faults", 3);
    }
    void cleanup() { simulator().configure({}); }

    void partitionsAreAdded() {
        Ledger ledger(brokerConnection(), topic_);
        ledger.write({0, 1, 2}, 2'000);
        BackgroundProgram run(running(copying("out.jsonl")));
        MILLRACE_EVENTUALLY(linesOf(folder_->read("out.jsonl")) > 0);
        growTopic(topic_, 5);
        ledger.write({0, 1, 2, 3, 4}, 2'000);
        run.awaitSaid("has grown to 5 partitions");
        MILLRACE_EVENTUALLY(linesOf(folder_->read("out.jsonl")) >= ledger.total());
        QCOMPARE(run.interrupt(), 0);
        QCOMPARE(ledger.fault(folder_->read("out.jsonl")), "");
    }

    void theRegistryIsDownWhenANewSchemaComes() {
        MILLRACE_REQUIRE_PYTHON();
        LoopbackRegistry registry;
        std::string expected;
        int next = 0;
        const auto send = [&](const std::string& name) {
            std::vector<std::string> records;
            for (int n = next; n < next + 300; ++n) {
                records.push_back(fmt::format("{{\"n\":{}}}", n));
                expected += fmt::format("{{\"_partition\":0,\"_offset\":{0},\"n\":{0}}}\n", n);
            }
            next += 300;
            const std::string schema = test::json("{'type': 'record', 'name': '" + name +
                                                  "', 'fields': [{'name': 'n', 'type': 'long'}]}");
            std::vector<TestMessage> messages;
            for (const auto& written :
                 registry.serialize({.type = "AVRO", .schema = schema, .topic = name}, records))
                messages.push_back({written.bytes});
            produce(brokerConnection(), topic_, messages);
        };
        send("First");
        Connection connection = brokerConnection();
        connection.registry = registry.settings();
        Engine engine({.device = "cpu", .connect = [&](const auto&, const auto&) { return connection; }});
        engine.setPipeline(copying("out.jsonl"), folder_->path());
        engine.start();
        await(engine, [](const Snapshot& now) { return now.messages == 300; });
        registry.setOutage(LoopbackRegistry::Outage::Unavailable);
        send("Second");
        const auto waiting =
            await(engine, [](const Snapshot& now) { return !now.stages.at("kafka").diagnostics.empty(); });
        MILLRACE_CONTAINS(waiting->stages.at("kafka").diagnostics.front().message.c_str(), "registry");
        QCOMPARE(waiting->messages, 300);
        registry.setOutage(LoopbackRegistry::Outage::None);
        await(engine, [](const Snapshot& now) {
            return now.stages.at("out").rowsOut == 600 && now.stages.at("kafka").diagnostics.empty();
        });
        MILLRACE_COMPARE_ROWS(folder_->read("out.jsonl"), expected);
    }

    void aStalledSinkHoldsReadingBackAndTheRunStaysLive() {
        Ledger ledger(brokerConnection(), topic_);
        ledger.write({0, 1, 2}, 300'000);
        Pipe pipe(folder_->path() / "pipe");
        Engine engine(
            {.device = "cpu", .connect = [](const auto&, const auto&) { return brokerConnection(); }});
        Pipeline pipeline = copying("pipe");
        engine.setPipeline(pipeline, folder_->path());
        engine.start();
        await(engine, [](const Snapshot& now) {
            return now.stages.contains("out") && now.stages.at("out").note.ends_with("waiting");
        });
        // An edit is carried out meanwhile.
        pipeline.stages.push_back({"count", "number", {"kafka"}});
        applyEdit(engine, pipeline, folder_->path());
        const auto stalled = await(
            engine, [](const Snapshot& now) { return now.stages.at("count").view && !now.notices.empty(); });
        MILLRACE_CONTAINS(stalled->notices.back().c_str(), "is not taking rows");
        QVERIFY(stalled->messages < ledger.total() / 2);

        MILLRACE_EVENTUALLY(linesOf(pipe.drain()) >= ledger.total());
        QCOMPARE(ledger.fault(pipe.drain()), "");
        await(engine, [](const Snapshot& now) { return now.notices.back().ends_with("No row was lost."); });
    }

    void aStopGivesUpOnAStalledSinkAndSaysSo_data() {
        QTest::addColumn<QString>("until");
        QTest::addColumn<bool>("hasReader");
        QTest::newRow("live") << "" << true;
        QTest::newRow("all is read") << "end" << true;
        QTest::newRow("nothing opens the pipe") << "" << false;
    }
    void aStopGivesUpOnAStalledSinkAndSaysSo() {
        QFETCH(QString, until);
        QFETCH(bool, hasReader);
        Ledger(brokerConnection(), topic_).write({0, 1, 2}, 5'000);
        std::optional<Pipe> pipe(folder_->path() / "pipe");
        if (!hasReader)
            pipe.reset();
        BackgroundProgram run(running(copying("pipe", until.toStdString())));
        run.awaitSaid(hasReader ? "is not taking rows" : "Nothing has opened the pipe");
        QCOMPARE(run.interrupt(), 1);
        MILLRACE_CONTAINS(run.said(), "Stopped while waiting.");
        QVERIFY(!pipe || pipe->drain().ends_with("}\n"));
    }

    void aStopDoesNotWaitForAReportThatNobodyReads() {
        const std::filesystem::path stats = folder_->path() / "stats";
        QCOMPARE(mkfifo(stats.c_str(), 0600), 0);
        const QString job = folder_->write("job.json", toJson(chain({"numbers {}"})));
        BackgroundProgram run({"run", job, "--stats", stats.c_str()});
        run.awaitSaid("so no rows are written");
        QCOMPARE(run.interrupt(), 1);
        MILLRACE_CONTAINS(run.said(), "Stopped before the run's report could be written.");
    }

    void aLiveRunOutlastsAFullDisk() {
        if (!canMount())
            QSKIP("This user cannot mount a small disk");
        Ledger ledger(brokerConnection(), topic_);
        ledger.write({0, 1, 2}, 5'000);
        BackgroundProgram run(running(copying("disk/out.jsonl")), onSmallDisk());
        run.awaitSaid("The disk has no room for");
        QVERIFY(QFile::remove(onDiskOf(run, "ballast")));
        run.awaitSaid("is writing again");
        MILLRACE_EVENTUALLY(linesOf(contentOf(onDiskOf(run, "out.jsonl"))) >= ledger.total());
        QCOMPARE(ledger.fault(contentOf(onDiskOf(run, "out.jsonl"))), "");
        QCOMPARE(run.interrupt(), 0);
    }

    void aBoundedRunFailsOnAFullDiskAndLeavesWholeRows() {
        if (!canMount())
            QSKIP("This user cannot mount a small disk");
        Ledger(brokerConnection(), topic_).write({0, 1, 2}, 5'000);
        const QStringList thenCopy{"sh", "-c",
                                   "\"$@\"; status=$?; cp \"$0/disk/out.jsonl\" \"$0\"; exit $status",
                                   folder_->path().c_str()};
        BackgroundProgram run(running(copying("disk/out.jsonl", "end")) << "--batch-rows" << "500",
                              onSmallDisk() + thenCopy);
        QCOMPARE(run.awaitEnd(), 1);
        const std::string kept = folder_->read("out.jsonl");
        QVERIFY(kept.ends_with("}\n"));
        MILLRACE_CONTAINS(
            run.said(),
            QString("No space left on device. The first %1 rows were written.").arg(linesOf(kept)));
    }

    void theSimulatedDeviceRunsOutOfMemory() {
        Ledger ledger(brokerConnection(), topic_);
        ledger.write({0, 1, 2}, 4'000);
        // Too little even for the small batches that a slow machine reads before their deadline.
        simulator().configure({.memoryBytes = 48 << 10});
        Engine engine(
            {.device = "sim", .connect = [](const auto&, const auto&) { return brokerConnection(); }});
        const auto end = runToEnd(engine, copying("out.jsonl", "end"), folder_->path());
        QCOMPARE(end->failure, "");
        QVERIFY(!end->notices.empty());
        MILLRACE_CONTAINS(end->notices.front().c_str(), "ran out of memory, so batches are now cut");
        QCOMPARE(ledger.fault(folder_->read("out.jsonl")), "");
    }

    void onlySomePartitionsAndOffsetsAreRead() {
        Ledger(brokerConnection(), topic_).write({0, 1, 2}, 10);
        const QStringList arguments = running(copying("-", "end")) << "--set";
        const ProgramResult some = runMillrace(arguments + QStringList{"kafka.partitions=2:8, 0:3..4"});
        QStringList rows = QString::fromStdString(some.out).trimmed().split('\n');
        rows.sort();
        QCOMPARE(rows.join(' ').toStdString(),
                 test::json("{'_partition':0,'_offset':3,'n':3} {'_partition':2,'_offset':8,'n':8} "
                            "{'_partition':2,'_offset':9,'n':9}"));
        for (const auto& [list, words] : {std::pair("1:x", "is not a partition"),
                                          {"1,1", "listed twice"},
                                          {"1:5..2", "end before"},
                                          {"99999999999", "is not a partition"},
                                          {"7", "has no partition 7"}})
            MILLRACE_CONTAINS(runMillrace(arguments + QStringList{QString("kafka.partitions=") + list}).err,
                              words);
    }
};

MILLRACE_TEST(FaultsBrokerTest)
#include "faults_broker_test.moc"
