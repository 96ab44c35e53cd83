// `millrace run --group`, against DuckDB's answers.
#include "tests/support/background_program.h"
#include "tests/support/kafka_admin.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_consumer.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/ledger.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

#include <random>

#include <sys/stat.h>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr int partitions = 6;
constexpr int keys = 24;
constexpr int64_t hour = 3'600'000;
constexpr int64_t midnight = 1'767'225'600'000;

QStringList distinctLines(const std::string& text) {
    QStringList lines = QString::fromStdString(text).split('\n', Qt::SkipEmptyParts);
    lines.sort();
    lines.removeDuplicates();
    return lines;
}

QStringList distinctRows(const std::string& topic) {
    return distinctLines(SourceReading(brokerConnection(), topic, "beginning", "end")
                             .toEnd()
                             .values()
                             .join('\n')
                             .toStdString());
}

QStringList expectedRows(const std::string& sql) {
    return distinctLines(QByteArray::fromStdString(duckdb(sql)).replace(" ", "").toStdString());
}

/// As `millrace groups` reports them, which another test compares with confluent-kafka.
Commits commitsOf(const std::string& group) {
    const ProgramResult said =
        runMillrace({"groups", group.c_str(), "--json", "-b", brokerAddress().c_str()});
    Commits commits;
    for (const auto entry :
         QJsonDocument::fromJson(QByteArray::fromStdString(said.out))["groups"][0]["partitions"].toArray())
        commits[entry.toObject()["partition"].toInt()] = entry.toObject()["committed"].toInteger(-1);
    return commits;
}

} // namespace

class GroupBrokerTest : public QObject {
    Q_OBJECT

    std::optional<Folder> folder_;
    std::string topic_; ///< Also the group's id.
    std::string sent_;  ///< JSON lines, for DuckDB.
    std::map<int, int64_t> ends_;

    std::string source(const std::string& more = "") const {
        return test::json(fmt::format("in=kafka {{'topic': '{}'{}}}", topic_, more));
    }
    QStringList working(const std::vector<std::string>& stages) const {
        return {"run",      folder_->write("job.json", toJson(chain(stages))),
                "--device", "cpu",
                "--group",  topic_.c_str(),
                "-b",       brokerAddress().c_str()};
    }
    std::string table() const {
        return fmt::format("read_json('{}')", folder_->write("sent.jsonl", sent_).toStdString());
    }
    qsizetype copied() const { return distinctLines(folder_->read("copy.jsonl")).size(); }

    /// Times within that hour, in no order.
    void sendHour(int number, int count = 600) {
        std::mt19937 random(number);
        std::vector<TestMessage> messages;
        for (int index = 0; index < count; ++index) {
            const int key = index % keys;
            const int64_t time = midnight + number * hour + static_cast<int64_t>(random() % hour);
            const auto value = random() % 100;
            messages.push_back({fmt::format("{{\"ts\":{},\"v\":{}}}", time, value), key % partitions, noTime,
                                fmt::format("k{}", key)});
            sent_ += fmt::format("{{\"ts\":{},\"v\":{},\"k\":\"k{}\",\"p\":{},\"o\":{}}}\n", time, value, key,
                                 key % partitions, ends_[key % partitions]++);
        }
        produce(brokerConnection(), topic_, messages);
    }

private Q_SLOTS:
    void initTestCase() {
        MILLRACE_REQUIRE_BROKER();
        MILLRACE_REQUIRE_DUCKDB();
    }
    void init() {
        folder_.emplace();
        topic_ = createTopic("shared", partitions);
        sent_.clear();
        ends_.clear();
    }

    void oneOfTwoWorkersIsKilled() {
        const std::array out{createTopic("tumbling"), createTopic("hopping"), createTopic("sessions")};
        const std::array<std::string, 3> shapes{"'size': '20m'", "'size': '90m', 'every': '30m'",
                                                "'gap': '6m'"};
        std::vector stages{source(), test::json("compute {'keep': ['_partition', '_offset']}"),
                           test::json("write_file {'path': 'copy.jsonl'}")};
        for (size_t index = 0; index < out.size(); ++index) {
            stages.push_back(test::json(
                fmt::format("window<in {{'time': 'ts', {}, 'allow_late': '2h', 'by': ['_key as k'], "
                            "'select': ['count(*) as n', 'sum(v) as total']}}",
                            shapes[index])));
            stages.push_back(test::json(fmt::format("write_topic {{'topic': '{}'}}", out[index])));
        }
        BackgroundProgram doomed(working(stages));
        doomed.awaitSaid("Taking");
        BackgroundProgram survivor(working(stages));
        survivor.awaitSaid("Taking");
        QCOMPARE(survivor.said().count("from offset"), partitions / 2);
        for (int number = 0; number < 6; ++number) {
            sendHour(number);
            MILLRACE_EVENTUALLY(copied() == 600 * (number + 1));
        }
        // Windows have closed, and the commits are amid those that have not.
        const auto amid = [&] {
            const Commits commits = commitsOf(topic_);
            return commits.size() == partitions && std::ranges::all_of(commits, [](const auto& at) {
                       return at.second >= 200 && at.second < 400;
                   });
        };
        MILLRACE_EVENTUALLY(amid());
        sendHour(6);
        doomed.kill();
        sendHour(7);
        survivor.awaitSaid("Taking", 2);
        MILLRACE_EVENTUALLY(copied() == 600 * 8);
        const std::string all = table();
        // These close every window before them.
        sendHour(20, keys);

        const std::string select =
            "select {0} as window_start, {1} as window_end, k, count(*) as n, sum(v)::bigint as total from ";
        const std::array<std::string, 3> queries{
            fmt::format(fmt::runtime(select + "{2} group by all"), "epoch_ms(ts // 1200000 * 1200000)",
                        "epoch_ms((ts // 1200000 + 1) * 1200000)", all),
            fmt::format(fmt::runtime(select + "{2}, range(3) t(back) group by all"),
                        "epoch_ms((ts // 1800000 - back) * 1800000)",
                        "epoch_ms((ts // 1800000 - back + 3) * 1800000)", all),
            fmt::format(
                fmt::runtime(
                    select +
                    "(select *, sum(starts) over (partition by k order by ts) as session from (select *, "
                    "coalesce(ts - lag(ts) over (partition by k order by ts) > 360000, true)::int as starts "
                    "from {2})) group by k, session"),
                "epoch_ms(min(ts))", "epoch_ms(max(ts) + 360000)", all)};
        for (size_t index = 0; index < out.size(); ++index) {
            const QStringList expected = expectedRows(queries[index]);
            QVERIFY(expected.size() > 300);
            MILLRACE_EVENTUALLY(distinctRows(out[index]).size() >= expected.size());
            QTRY_COMPARE_WITH_TIMEOUT(distinctRows(out[index]), expected, 10'000);
        }
        QCOMPARE(survivor.interrupt(), 0);
        // The last windows are open, so their messages are not committed.
        for (const auto& [partition, offset] : commitsOf(topic_))
            QCOMPARE(offset, 800);
    }

    void aBoundedRunEndsOnceTheGroupHasDoneAllAndGoesOnFromThere() {
        sendHour(0);
        const std::vector stages{source(", 'until': 'end'"),
                                 test::json("window {'time': 'ts', 'size': '1h', 'by': ['_partition as p']}"),
                                 test::json("write_file {'path': 'out.jsonl'}")};
        BackgroundProgram first(working(stages));
        BackgroundProgram second(working(stages));
        QCOMPARE(first.awaitEnd(), 0);
        QCOMPARE(second.awaitEnd(), 0);
        QCOMPARE(commitsOf(topic_), Commits(ends_.begin(), ends_.end()));
        sendHour(1);
        BackgroundProgram later(working(stages));
        QCOMPARE(later.awaitEnd(), 0);
        MILLRACE_CONTAINS(later.said(), "Read 600 messages");
        MILLRACE_CONTAINS(later.said(), "wrote its open windows as they stood");
        QCOMPARE(distinctLines(folder_->read("out.jsonl")),
                 expectedRows("select epoch_ms(ts // 3600000 * 3600000) as window_start, window_start + "
                              "interval 1 hour as "
                              "window_end, p, count(*) as n from " +
                              table() + " group by all"));
    }

    void aStoppedWorkerLeavesNoGapAndTakesUpAddedPartitions() {
        Ledger ledger(brokerConnection(), topic_);
        const QStringList arguments = working(
            {source(", 'from': 'end'"), Ledger::keeping, test::json("write_file {'path': 'copy.jsonl'}")});
        BackgroundProgram first(arguments);
        first.awaitSaid("Taking");
        QCOMPARE(first.interrupt(), 0);
        ledger.write({0, 1, 5}, 500);
        BackgroundProgram second(arguments);
        MILLRACE_EVENTUALLY(copied() == ledger.total());
        growTopic(topic_, partitions + 1);
        ledger.write({0, partitions}, 500);
        MILLRACE_EVENTUALLY(copied() == ledger.total());
        QCOMPARE(second.interrupt(), 0);
        QCOMPARE(ledger.fault(folder_->read("copy.jsonl")), "");
    }

    void aWindowThatWasWrittenStaysClosedForTheNextWorker() {
        const auto send = [&](const std::vector<int64_t>& times) {
            for (const int64_t time : times)
                produce(brokerConnection(), topic_, {{fmt::format("{{\"ts\":{}}}", midnight + time), 0}});
        };
        const QStringList arguments = working(
            {source(),
             test::json("window {'time': 'ts', 'size': '1s', 'allow_late': '0', 'by': ['_partition']}"),
             test::json("compute {'keep': ['n']}"), test::json("write_file {'path': 'copy.jsonl'}")});
        send({0, 1, 2});
        BackgroundProgram first(arguments);
        MILLRACE_EVENTUALLY(copied() == 1);
        QCOMPARE(first.interrupt(), 0);
        send({3, 1'000'000 * hour, 4});
        BackgroundProgram second(arguments);
        second.awaitSaid("holds the commit of partition 0 at offset 4");
        second.awaitSaid("late rows are left out");
        QCOMPARE(folder_->read("copy.jsonl"), "{\"n\":3}\n");
    }

    void aLaterWorkerKeepsToTheEndThatTheGroupHasAndAStalledOneRejoins() {
        sendHour(0);
        const Commits ends(ends_.begin(), ends_.end());
        QCOMPARE(mkfifo((folder_->path() / "pipe").c_str(), 0600), 0);
        // No message has this field, as the share of a worker may not.
        const QStringList arguments =
            working({source(", 'until': 'end'"), test::json("filter {'where': 'absent is null'}"),
                     test::json("compute {'keep': ['_partition', '_offset']}"),
                     test::json("out=write_file {'path': 'copy.jsonl'}")});
        BackgroundProgram stalled(arguments + QStringList{"--set", "out.path=pipe"});
        stalled.awaitSaid("Nothing has opened the pipe");
        sendHour(1);
        BackgroundProgram later(arguments);
        stalled.awaitSaid("The partitions are moving");
        stalled.awaitSaid("Taking", 2);
        stalled.interrupt();
        QCOMPARE(later.awaitEnd(), 0);
        QCOMPARE(copied(), 600);
        QCOMPARE(commitsOf(topic_), ends);
    }

    void nothingIsCommittedThatASinkHasNotTaken() {
        sendHour(0);
        const std::string tiny = createTopic("tiny", 1, {{"max.message.bytes", "70"}});
        BackgroundProgram worker(
            working({source(), test::json(fmt::format("write_topic {{'topic': '{}'}}", tiny))}));
        QCOMPARE(worker.awaitEnd(), 1);
        MILLRACE_CONTAINS(worker.said(), "max.message.bytes");
        const Commits commits = commitsOf(topic_);
        QCOMPARE(commits.size(), partitions);
        for (const auto& [partition, offset] : commits)
            QCOMPARE(offset, 0);
    }

    void eachWorkerReadsAllOfAJoinsTable() {
        sendHour(0);
        std::string names;
        for (int key = 0; key < keys; ++key)
            names += fmt::format("{{\"id\":\"k{0}\",\"name\":\"name{0}\"}}\n", key);
        folder_->write("names.jsonl", names);
        BackgroundProgram worker(
            working({source(", 'until': 'end'"), test::json("names=file {'path': 'names.jsonl'}"),
                     test::json("join<in,names {'on': ['_key'], 'key': ['id']}"),
                     test::json("write_file {'path': 'out.jsonl'}")}));
        QCOMPARE(worker.awaitEnd(), 0);
        QCOMPARE(distinctLines(folder_->read("out.jsonl")),
                 expectedRows("select ts, v, 'name' || k[2:] as name from " + table()));
    }

    void anOffsetPastTheEndIsNotWaitedFor() {
        commitFor(topic_, topic_, {{0, 50}});
        BackgroundProgram worker(working({source(), test::json("write_file {'path': '-'}")}));
        QCOMPARE(worker.awaitEnd(), 1);
        MILLRACE_CONTAINS(worker.said(), "has committed offset 50 of partition 0");
    }

    void refusesWhatWouldBeWrong_data() {
        QTest::addColumn<QString>("stages");
        QTest::addColumn<QString>("reason");
        const QString out = ";write_file {'path': '-'}";
        QTest::newRow("window") << "w=window {'size': '1m', 'by': ['sensor']}" + out
                                << "Stage w: A window's rows may lie in several";
        QTest::newRow("another key")
            << "compute {'select': ['site as _key']};window {'size': '1m', 'by': ['_key']}" + out
            << "message's own _key";
        QTest::newRow("two levels")
            << "window {'size': '1m', 'by': ['_key']};window {'size': '1h', 'by': ['_key']}" + out
            << "no longer have their partition";
        QTest::newRow("totals") << "g=group {'by': ['_key']}" + out
                                << "Stage g: Group remembers earlier rows";
        QTest::newRow("top") << "top {'value': 'v'}" + out << "Top remembers";
        QTest::newRow("own table") << "join<in,in {'on': ['v']}" + out
                                   << "Its table comes from the shared topic";
        QTest::newRow("moving table") << "b=kafka {'topic': 'b', 'from': 'end'};join<in,b {'on': ['v']}" + out
                                      << "it would forget keys";
        QTest::newRow("two streams") << "b=kafka {'topic': 'b'};union<in,b {}" + out
                                     << "the rows of b and in";
        QTest::newRow("parquet") << "write_file {'path': 'a.parquet'}" << "complete only once it is closed";
        QTest::newRow("no sink") << "table {}" << "It writes nothing";
    }
    void refusesWhatWouldBeWrong() {
        QFETCH(QString, stages);
        QFETCH(QString, reason);
        std::vector all{source()};
        for (const QString& stage : stages.split(';'))
            all.push_back(test::json(stage.toStdString()));
        const ProgramResult result = runMillrace(working(all));
        QCOMPARE(result.exitCode, 2);
        MILLRACE_CONTAINS(result.err, reason);
        QCOMPARE(std::ranges::count(consumerGroups(), topic_), 0);
    }
};

MILLRACE_TEST(GroupBrokerTest)
#include "group_broker_test.moc"
