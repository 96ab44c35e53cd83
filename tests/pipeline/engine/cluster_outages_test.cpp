// Three real nodes are killed and frozen under a running pipeline.
#include "tests/support/background_program.h"
#include "tests/support/kafka_cluster.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/ledger.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

#include <fmt/format.h>

#include <thread>

using namespace millrace;
using namespace millrace::test;

namespace {

std::string from(const std::string& topic) {
    return test::json(fmt::format("kafka {{'topic': '{}'}}", topic));
}

std::string to(const std::string& topic) {
    return test::json(fmt::format("out=write_topic {{'topic': '{}', 'key': '_partition'}}", topic));
}

const std::string toFile = test::json("out=write_file {'path': 'out.jsonl'}");

bool tells(const Snapshot& snapshot, const char* words) {
    return std::ranges::any_of(
        snapshot.notices, [&](const std::string& notice) { return notice.find(words) != std::string::npos; });
}

bool warns(const Snapshot& snapshot, const char* stage, const char* words) {
    return std::ranges::any_of(snapshot.stages.at(stage).diagnostics, [&](const Diagnostic& warning) {
        return warning.message.find(words) != std::string::npos;
    });
}

} // namespace

class ClusterOutagesTest : public QObject {
    Q_OBJECT

    std::optional<KafkaCluster> cluster_;
    Folder folder_;

    std::unique_ptr<Engine> start(const std::vector<std::string>& stages) {
        auto engine = std::make_unique<Engine>(EngineOptions{
            .device = "cpu", .connect = [connection = cluster_->connection()](const auto&, const auto&) {
                return connection;
            }});
        engine->setPipeline(chain(stages), folder_.path());
        engine->start();
        return engine;
    }
    static void awaitRows(const Engine& engine, const Ledger& ledger) {
        await(engine, [&](const Snapshot& now) {
            return now.stages.contains("out") && now.stages.at("out").rowsOut >= ledger.total();
        });
    }
    std::string rowsOf(const std::string& topic) {
        return SourceReading(cluster_->connection(), topic, "beginning", "end")
            .toEnd()
            .values()
            .join('\n')
            .toStdString();
    }

private Q_SLOTS:
    void initTestCase() {
        if (!KafkaCluster::available() && qEnvironmentVariableIsEmpty("CI"))
            QSKIP("This starts Kafka: run it through ./dev test, which sets MILLRACE_KAFKA");
        cluster_.emplace();
    }
    void cleanupTestCase() { cluster_.reset(); }

    void aBrokerIsKilledAndRestarted() {
        cluster_->createTopic("alone", {{1}, {2}, {3}});
        cluster_->createTopic("safe", {{1}});
        cluster_->createTopic("target", {{3}});
        Ledger read(cluster_->connection(), "alone");
        Ledger written(cluster_->connection(), "safe");
        read.write({0, 1, 2}, 5'000);
        written.write({0}, 5'000);
        const auto reader = start({from("alone"), Ledger::keeping, toFile});
        const auto writer = start({from("safe"), Ledger::keeping, to("target")});
        awaitRows(*reader, read);
        awaitRows(*writer, written);

        read.write({0, 1, 2}, 5'000);
        cluster_->kill(3);
        await(*reader,
              [](const Snapshot& now) { return tells(now, "offline") && warns(now, "kafka", "offline"); });
        read.write({0, 1}, 5'000);
        // More than the producer and the sink can hold, so that reading has to wait.
        written.write({0}, 700'000);
        await(*writer,
              [](const Snapshot& now) { return warns(now, "out", "not confirming messages for target"); });
        await(*reader, [](const Snapshot& now) { return now.messages >= 35'000; });

        cluster_->restart(3);
        read.write({0, 1, 2}, 5'000);
        awaitRows(*reader, read);
        await(*reader, [](const Snapshot& now) {
            return tells(now, "back online") && !warns(now, "kafka", "offline");
        });
        QCOMPARE(read.fault(folder_.read("out.jsonl")), "");
        awaitRows(*writer, written);
        await(*writer,
              [](const Snapshot& now) { return tells(now, "is writing again") && !warns(now, "out", ""); });
        QCOMPARE(written.fault(rowsOf("target")), "");
    }

    void theLeaderChangesUnderSourceAndSink() {
        cluster_->createTopic("in", {{2, 1, 3}, {2, 3, 1}, {1, 2, 3}});
        cluster_->createTopic("copy", {{2, 3, 1}, {2, 1, 3}});
        Ledger ledger(cluster_->connection(), "in");
        ledger.write({0, 1, 2}, 1'000);
        const auto engine = start({from("in"), Ledger::keeping, to("copy")});
        awaitRows(*engine, ledger);
        QCOMPARE(cluster_->leaderOf("in", 0), 2);
        {
            const std::jthread feeding([&](const std::stop_token& stop) {
                for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
                    ledger.write({0, 1, 2}, 20);
            });
            await(*engine, [](const Snapshot& now) { return now.messages > 6'000; });
            cluster_->kill(2);
            MILLRACE_EVENTUALLY(cluster_->leaderOf("in", 0) == 1 && cluster_->leaderOf("copy", 0) == 3);
        }
        ledger.write({0, 1, 2}, 1'000);
        awaitRows(*engine, ledger);
        QCOMPARE(ledger.fault(rowsOf("copy")), "");
        cluster_->restart(2);
    }

    void aWorkerStopsWhileTheClusterIsFrozen() {
        cluster_->createTopic("cold", {{1, 3}});
        Ledger(cluster_->connection(), "cold").write({0}, 100);
        const QString file = folder_.write(
            "job.json", toJson(chain({from("cold"), test::json("write_file {'path': 'cold.jsonl'}")})));
        BackgroundProgram worker({"run", file, "--group", "g", "-b", cluster_->connection().brokers.c_str()});
        MILLRACE_EVENTUALLY(std::ranges::count(folder_.read("cold.jsonl"), '\n') == 100);
        for (int node = 1; node <= KafkaCluster::nodes; ++node)
            cluster_->setFrozen(node, true);
        QCOMPARE(worker.interrupt(), 0);
        MILLRACE_CONTAINS(worker.said(), "Stopped after 100 messages");
    }
};

MILLRACE_TEST(ClusterOutagesTest)
#include "cluster_outages_test.moc"
