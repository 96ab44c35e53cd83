#include "tests/support/kafka_broker.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <fmt/format.h>

#include <atomic>
#include <random>
#include <thread>

using namespace millrace;

namespace {

constexpr int64_t second = 1'000'000;

EngineOptions onBroker() {
    return {.device = "cpu", .connect = [](const auto&, const auto&) { return test::brokerConnection(); }};
}

std::string source(const std::string& topic) {
    return fmt::format(R"(kafka {{"topic": "{}"}})", topic);
}

void produceNumbers(const std::string& topic, int from, int to) {
    std::vector<std::string> values;
    for (int v = from; v < to; ++v)
        values.push_back(fmt::format(R"({{"v":{},"w":{}}})", v, v % 10));
    test::produceInTurn(topic, 3, values);
}

/// The first row of a table view's column, or -1 while it has none.
int64_t shown(const Snapshot& snapshot, const std::string& column) {
    const auto status = snapshot.stages.find("table");
    if (status == snapshot.stages.end() || !status->second.view)
        return -1;
    const HostTable& rows = std::get<TableData>(status->second.view->content).rows;
    return rows.rows > 0 && rows.find(column) != nullptr ? rows.find(column)->integer(0) : -1;
}

/// A sink writes on a thread of its own.
bool allWritten(const Snapshot& snapshot) {
    const StageStatus& sink = snapshot.stages.at("write_file");
    return sink.rowsOut == sink.rowsIn;
}

} // namespace

class LiveBrokerTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_BROKER(); }

    void aQuietTopicLosesNoRow() {
        const std::string topic = test::createTopic("quiet", 6);
        const auto now = std::make_shared<std::atomic<int64_t>>(0);
        EngineOptions options = onBroker();
        options.clock = [now] { return now->load(); };
        Engine engine(options);
        engine.setPipeline(
            test::chain(
                {source(topic), R"(window {"time": "ts", "size": "1m"})",
                 R"(compute {"select": ["epoch_us(window_start) // 1000000 as s"], "keep": ["s", "n"]})",
                 R"(write_file {"path": "quiet.jsonl"})"}),
            folder_.path());
        engine.start();

        // One message every few minutes, on any partition, stamped up to three seconds before it arrives.
        std::mt19937 random(1);
        std::string expected;
        constexpr int64_t origin = 1'800'000'000;
        for (int sent = 1; sent <= 12; ++sent) {
            const int64_t stamp = origin + *now / second - static_cast<int64_t>(random() % 4);
            test::produce(test::brokerConnection(), topic,
                          {{fmt::format(R"({{"ts":{}}})", stamp), static_cast<int32_t>(random() % 6)}});
            expected += fmt::format(R"({{"s":{},"n":1}})"
                                    "\n",
                                    stamp / 60 * 60);
            test::await(engine, [&](const Snapshot& at) { return at.messages == sent; });
            // Only the clock can close this window: no later row comes until it has.
            const int64_t next = *now + static_cast<int64_t>(120 + random() % 400) * second;
            test::await(engine, [&](const Snapshot& at) {
                *now += 20 * second;
                return at.stages.at("window").rowsOut == sent;
            });
            *now = std::max(now->load(), next);
        }
        const auto end = test::await(engine, allWritten);
        QCOMPARE(end->stages.at("window").lateRows, 0);
        MILLRACE_COMPARE_ROWS(folder_.read("quiet.jsonl"), expected);
    }

    void editsWhileRunningLeaveNoGapAndNoDuplicate() {
        const std::string topic = test::createTopic("edits", 3);
        const auto pipeline = [&](const std::string& condition) {
            Pipeline built =
                test::chain({source(topic), fmt::format(R"(filter {{"where": "{}"}})", condition),
                             R"json(group {"select": ["count(*) as n", "sum(v) as total"]})json", "table"});
            built.stages.push_back({"only", "compute", {"kafka"}, {{"keep", TextList{"v"}}}});
            built.stages.push_back({"out", "write_file", {"only"}, {{"path", "edits.csv"}}});
            return built;
        };
        EngineOptions options = onBroker();
        options.batchRows = 50;
        Engine engine(options);
        engine.setPipeline(pipeline("v < 0"), folder_.path());
        engine.start();

        constexpr int total = 30'000;
        std::atomic<bool> produced = false;
        const std::jthread producer([&] {
            for (int from = 0; from < total; from += 2'000)
                produceNumbers(topic, from, from + 2'000);
            produced = true;
        });
        std::mt19937 random(2);
        while (!produced) {
            const Pipeline next = pipeline(fmt::format("v % {} = 0", 2 + random() % 5));
            if (random() % 2 == 0)
                engine.setPipeline(next, folder_.path());
            else
                test::applyEdit(engine, next, folder_.path());
        }
        engine.setPipeline(pipeline("w = 3"), folder_.path());
        produceNumbers(topic, total, total + 1'000);
        test::await(engine,
                    [](const Snapshot& now) { return now.messages == total + 1'000 && !now.replaying; });
        engine.stop();
        const auto end = test::await(engine, [](const Snapshot& now) { return now.state == RunState::Idle; });

        // 3, 13, ... 30,993.
        QCOMPARE(shown(*end, "n"), 3'100);
        QCOMPARE(shown(*end, "total"), 3'100 * (3 + 30'993) / 2);
        const QStringList lines =
            QString::fromStdString(folder_.read("edits.csv")).split('\n', Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 1 + total + 1'000);
        QCOMPARE(QSet<QString>(lines.begin(), lines.end()).size(), lines.size());
    }

    void aStageThatFeedsASinkChangesOnlyOnRestart() {
        const std::string topic = test::createTopic("fixed", 3);
        produceNumbers(topic, 0, 10);
        Pipeline pipeline = test::chain(
            {source(topic), R"(filter {"where": "v % 10 = 1"})", R"(write_file {"path": "fixed.jsonl"})"});
        Engine engine(onBroker());
        engine.setPipeline(pipeline, folder_.path());
        engine.start();
        test::await(engine, [](const Snapshot& now) { return now.messages == 10; });
        pipeline.find("filter")->params["where"] = "v = 2";
        QVERIFY(test::applyEdit(engine, pipeline, folder_.path())->stages.at("filter").runningOldSettings);
        produceNumbers(topic, 10, 20);
        test::await(engine, [](const Snapshot& now) { return now.messages == 20 && allWritten(now); });
        MILLRACE_COMPARE_ROWS(folder_.read("fixed.jsonl"), "{\"v\":1,\"w\":1}\n{\"v\":11,\"w\":1}\n");

        engine.start();
        test::await(engine, [](const Snapshot& now) {
            return now.messages == 20 && !now.stages.at("filter").runningOldSettings && allWritten(now);
        });
        MILLRACE_COMPARE_ROWS(folder_.read("fixed.jsonl"), "{\"v\":2,\"w\":2}\n");
    }

    void pauseFreezesViewsWhileCaptureGoesOn() {
        const std::string topic = test::createTopic("pause", 3);
        produceNumbers(topic, 0, 5);
        Engine engine(onBroker());
        engine.setPipeline(test::chain({source(topic), "group", "table"}), {});
        engine.start();
        test::await(engine, [](const Snapshot& now) { return shown(now, "n") == 5; });
        engine.setPaused(true);
        test::await(engine, [](const Snapshot& now) { return now.state == RunState::Paused; });
        produceNumbers(topic, 5, 9);
        const auto captured =
            test::await(engine, [](const Snapshot& now) { return now.historyMessages == 9; });
        const auto later = test::await(
            engine, [&](const Snapshot& now) { return now.metrics.size() > captured->metrics.size() + 2; });
        QCOMPARE(shown(*later, "n"), 5);
        engine.setPaused(false);
        QCOMPARE(
            shown(*test::await(engine, [](const Snapshot& now) { return now.state == RunState::Running; }),
                  "n"),
            9);
    }

    void pointingTheSourceElsewhereStartsAfresh() {
        const std::string first = test::createTopic("first", 3);
        const std::string other = test::createTopic("other", 3);
        produceNumbers(first, 0, 5);
        produceNumbers(other, 0, 3);
        Engine engine(onBroker());
        engine.setPipeline(test::chain({source(first), "group", "table"}), {});
        engine.start();
        test::await(engine, [](const Snapshot& now) { return shown(now, "n") == 5; });
        engine.setPipeline(test::chain({source(other), "group", "table"}), {});
        QCOMPARE(
            test::await(engine, [](const Snapshot& now) { return shown(now, "n") == 3; })->historyMessages,
            3);
    }

    void tombstonesAndEmptyValuesAreRowsAndBinaryIsAProblem() {
        const std::string topic = test::createTopic("odd");
        test::produce(test::brokerConnection(), topic,
                      {{R"({"v":1})", 0, 1'000'000, "k"},
                       {std::nullopt, 0, 2'000'000, std::string("\xff\0", 2)},
                       {"", 0, 3'000'000},
                       {"\xff\xfe", 0, 4'000'000},
                       {R"({"v":2})", 0, 5'000'000}});
        EngineOptions options = onBroker();
        options.headless = true;
        Engine engine(options);
        const auto end =
            test::runToEnd(engine,
                           test::chain({fmt::format(R"(kafka {{"topic": "{}", "until": "end"}})", topic),
                                        R"(compute {"keep": ["v", "_key", "_value", "_time"]})",
                                        R"(write_file {"path": "odd.jsonl"})"}),
                           folder_.path());
        MILLRACE_COMPARE_ROWS(
            folder_.read("odd.jsonl"),
            "{\"v\":1,\"_key\":\"k\",\"_value\":\"{\\\"v\\\":1}\",\"_time\":\"1970-01-01T00:00:01Z\"}\n"
            "{\"v\":null,\"_key\":\"\\\\xff\\\\x00\",\"_value\":null,\"_time\":\"1970-01-01T00:00:02Z\"}\n"
            "{\"v\":null,\"_key\":null,\"_value\":\"\",\"_time\":\"1970-01-01T00:00:03Z\"}\n"
            "{\"v\":2,\"_key\":null,\"_value\":\"{\\\"v\\\":2}\",\"_time\":\"1970-01-01T00:00:05Z\"}\n");
        QCOMPARE(end->problemCount, 1);
        QCOMPARE(end->problems->at(0).offset, 3);
    }

    void theLatestMessagesAreInOrderOfTimeAcrossPartitions() {
        const std::string topic = test::createTopic("order", 2);
        test::produce(
            test::brokerConnection(), topic,
            {{"1", 0, 10 * second}, {"3", 0, 30 * second}, {"2", 1, 20 * second}, {"4", 1, 40 * second}});
        Engine engine(onBroker());
        engine.setPipeline(test::chain({source(topic)}), {});
        engine.start();
        const auto read = test::await(engine, [](const Snapshot& now) { return now.messages == 4; });
        std::string order;
        for (const MessagePreview& message : *read->latestMessages)
            order += std::get<std::string>(message.value.data);
        QCOMPARE(order, "1234");
    }

    void aTopicOfTextGivesTheColumnValue() {
        const std::string topic = test::createTopic("text");
        test::produceInTurn(topic, 1, {"[INFO] up", "GET /", "404", "[WARN] down"});
        EngineOptions options = onBroker();
        options.headless = true;
        Engine engine(options);
        const auto end =
            test::runToEnd(engine,
                           test::chain({fmt::format(R"(kafka {{"topic": "{}", "until": "end"}})", topic),
                                        R"(write_file {"path": "text.csv"})"}),
                           folder_.path());
        QCOMPARE(folder_.read("text.csv"), "value\n[INFO] up\nGET /\n404\n[WARN] down\n");
        QCOMPARE(end->problemCount, 0);
    }
};

MILLRACE_TEST(LiveBrokerTest)
#include "live_broker_test.moc"
