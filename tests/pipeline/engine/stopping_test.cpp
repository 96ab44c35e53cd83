// A stop does not wait for what cannot be interrupted. These hold such things up until the stop is over;
// stopping_bench has the times.
#include "kernels/cpu/cpu_device.h"
#include "pipeline/engine/graph.h"
#include "pipeline/kafka/client/queries.h"
#include "pipeline/playground/mock_cluster.h"
#include "pipeline/stages/sink/spooler.h"
#include "pipeline/stopping/stragglers.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <librdkafka/rdkafka_mock.h>

#include <ranges>

#include <sys/stat.h>

using namespace millrace;
using namespace millrace::test;
using namespace std::chrono_literals;

namespace {

/// Whoever comes to it while it is shut waits there, for a minute at most.
struct Gate {
    std::atomic<bool> shut = false;
    std::atomic<int> waiting = 0;

    void pass() {
        ++waiting;
        for (int turn = 0; shut && turn < 6'000; ++turn)
            std::this_thread::sleep_for(10ms);
        --waiting;
    }
};

/// An engine that can be held up, as by a long step on a device: it reads the clock before its last one.
struct HeldRun {
    Folder folder;
    Gate gate;
    Engine engine;

    HeldRun(std::vector<std::string> stages, Deadline::Span stopWithin)
        : engine({.device = "cpu",
                  .clock =
                      [this] {
                          gate.pass();
                          return steadyMicros();
                      },
                  .stopWithin = stopWithin}) {
        stages.insert(stages.begin(), "numbers {'count': 1000000000}");
        for (std::string& stage : stages)
            stage = test::json(stage);
        engine.setPipeline(chain(stages), folder.path());
        engine.start();
        await(engine, [](const Snapshot& now) { return now.messages > 100'000; });
    }
    HeldRun(const HeldRun&) = delete;
    HeldRun& operator=(const HeldRun&) = delete;
    ~HeldRun() { gate.shut = false; }

    std::shared_ptr<const Snapshot> letGo() {
        gate.shut = false;
        auto snapshot = engine.awaitStop();
        while (snapshot->finishing)
            snapshot = engine.nextSnapshot(snapshot, 1s);
        return snapshot;
    }
    std::string query(const std::string& select, const std::string& file) const {
        return duckdb(fmt::format("select {} from '{}'", select, (folder.path() / file).string()));
    }
};

const std::string totals = "group {'by': ['i % 3 as k'], 'select': ['count(*) as n']}";

struct Taken {
    std::vector<int64_t> numbers;
    bool closed = false;
};

class NotingWriter final : public RowWriter {
public:
    NotingWriter(Taken& taken, std::function<void()> afterWrite)
        : taken_(taken), afterWrite_(std::move(afterWrite)) {}

    void write(const HostTable& table) override {
        for (int32_t row = 0; row < table.rows; ++row) {
            const int64_t number = table.columns[0].integer(row);
            const bool whole = table.columns[1].boolean(row) == (number % 2 == 0) &&
                               (number % 7 == 0 ? table.columns[2].isNull(row)
                                                : table.columns[2].text(row) == std::to_string(number));
            taken_.numbers.push_back(whole ? number : -1);
        }
        afterWrite_();
    }
    void close() override { taken_.closed = true; }

private:
    Taken& taken_;
    std::function<void()> afterWrite_;
};

HostTable numbered(int32_t rows) {
    HostTable table{rows, {{"i", Type::Int64}, {"even", Type::Bool}, {"text", Type::String}}};
    for (int32_t row = 0; row < rows; ++row) {
        table.columns[0].appendInteger(row);
        table.columns[1].appendBool(row % 2 == 0);
        table.columns[2].append(row % 7 == 0 ? Value::null() : Value::text(std::to_string(row)));
    }
    return table;
}

Gate& lookups() {
    static Gate gate;
    return gate;
}

int hangingLookup(const char*, const char*, const addrinfo*, addrinfo**) {
    lookups().pass();
    return EAI_AGAIN;
}

} // namespace

class StoppingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sinksCloseWithoutAStageThatTakesTooLong() {
        MILLRACE_REQUIRE_DUCKDB();
        HeldRun run({"rows=write_file {'path': 'rows.parquet'}"}, Deadline::usual);
        run.gate.shut = true;
        run.engine.stop();
        const auto stopped = run.engine.awaitStop();
        QVERIFY(stopped->finishing && run.gate.waiting > 0);
        QCOMPARE(stopped->state, RunState::Failed);
        MILLRACE_CONTAINS(stopped->failure.c_str(), "rows.parquet may lack the last rows or totals.");
        MILLRACE_COMPARE_ROWS(
            run.query(fmt::format("count(*) = max(i) + 1 and count(*) >= {} as whole", stopped->messages),
                      "rows.parquet"),
            "{\"whole\":true}");
        const auto last = run.letGo();
        QCOMPARE(last->state, RunState::Failed);
        QCOMPARE(last->failure, stopped->failure);
    }

    void viewsGetTheirLastResultsAfterTheStop() {
        HeldRun run({totals, "table {}"}, Deadline::usual);
        run.gate.shut = true;
        run.engine.stop();
        const auto stopped = run.engine.awaitStop();
        QVERIFY(stopped->finishing && run.gate.waiting > 0);
        QCOMPARE(stopped->state, RunState::Idle);
        const auto last = run.letGo();
        QCOMPARE(last->state, RunState::Idle);
        QCOMPARE(last->stages.at("table").coverage.messages, last->messages);

        run.engine.start();
        QVERIFY(!await(run.engine, [](const Snapshot& now) {
                     return now.state == RunState::Running;
                 })->finishing);
    }

    void aLongerLimitWaitsForTheTotals() {
        MILLRACE_REQUIRE_DUCKDB();
        HeldRun run({totals, "write_file {'path': 'totals.jsonl'}"}, 10min);
        run.gate.shut = true;
        run.engine.stop();
        std::this_thread::sleep_for(Deadline::usual);
        QCOMPARE(run.engine.snapshot()->state, RunState::Running);
        const auto last = run.letGo();
        QCOMPARE(last->failure, "");
        MILLRACE_COMPARE_ROWS(run.query("sum(n)::bigint as n", "totals.jsonl"),
                              fmt::format("{{\"n\":{}}}", last->messages));
    }

    void aStalledSinkDoesNotCostAnotherItsTotals() {
        MILLRACE_REQUIRE_DUCKDB();
        const Folder pipes;
        QCOMPARE(mkfifo((pipes.path() / "pipe").c_str(), 0600), 0);
        HeldRun run({"stalled=write_file {'path': '" + (pipes.path() / "pipe").string() + "'}",
                     "group<numbers {'select': ['count(*) as n']}", "write_file {'path': 'totals.jsonl'}"},
                    5s);
        run.engine.stop();
        const auto last = run.letGo();
        QVERIFY(last->failure.starts_with("Stopped while waiting. Nothing has opened the pipe"));
        QVERIFY(last->failure.find("totals.jsonl") == std::string::npos);
        MILLRACE_COMPARE_ROWS(run.query("n", "totals.jsonl"), fmt::format("{{\"n\":{}}}", last->messages));
    }

    void aSinkDoesNotOpenOnceTheRunIsShownAsEnded() {
        const Folder folder;
        folder.write("out.jsonl", "earlier\n");
        const Ending ending;
        Graph graph(makeCpuDevice(), folder.path(), {}, {.ending = ending});
        graph.load(chain({"numbers {}", test::json("write_file {'path': 'out.jsonl'}")}), {});
        ending.sinks->startAfresh(1);
        ending.deadline.setIn({});
        QCOMPARE(ending.sinks->failures(), SinkRoll::neverOpened);
        const PartitionProgress opened;
        graph.feed("numbers", {.partitions = {&opened, 1}});
        QCOMPARE(failureOf([&] { graph.closeSinks(); }), SinkRoll::neverOpened);
        QCOMPARE(folder.read("out.jsonl"), "earlier\n");
    }

    void aSinkThatCannotCloseAddsToAnotherFailure() {
        const Folder folder;
        QCOMPARE(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
        Engine engine({.device = "cpu", .headless = true});
        const auto end = runToEnd(engine,
                                  chain({"numbers {}", test::json("a=write_file {'path': 'pipe'}"),
                                         test::json("b=write_file<numbers {'path': 'absent/out.jsonl'}")}),
                                  folder.path());
        MILLRACE_CONTAINS(end->failure.c_str(), "absent/out.jsonl: No such file");
        MILLRACE_CONTAINS(end->failure.c_str(), "Nothing has opened the pipe");
    }

    void closingWithNoStopWaitsForWorkThatGetsOn() {
        Taken taken;
        bool hurried = false;
        Spooler spooler(
            "out",
            [&](Patience patience) {
                for (int turn = 0; turn < 250; ++turn) {
                    patience.waitsFor([] { return "It is being rewritten."; }, false);
                    std::this_thread::sleep_for(10ms);
                }
                hurried = patience.deadline().isSet();
                return std::make_unique<NotingWriter>(taken, [] {});
            },
            {}, false);
        spooler.finish();
        QVERIFY(taken.closed && !hurried);
    }

    void aHugeTableIsWrittenAsFarAsThereIsTime_data() {
        QTest::addColumn<bool>("late");
        QTest::newRow("in time") << false;
        QTest::newRow("late") << true;
    }
    void aHugeTableIsWrittenAsFarAsThereIsTime() {
        QFETCH(bool, late);
        constexpr int32_t rows = 1'000'003;
        const Ending ending;
        Taken taken;
        const auto afterWrite = [&] {
            if (late)
                ending.deadline.setIn({});
        };
        Spooler spooler(
            "out", [&](const Patience&) { return std::make_unique<NotingWriter>(taken, afterWrite); }, ending,
            false);
        spooler.write(numbered(rows));
        spooler.close();
        QTRY_VERIFY_WITH_TIMEOUT(ending.sinks->allEnded(), 120'000);
        const auto count = std::ssize(taken.numbers);
        QVERIFY(taken.closed && count > 0);
        QVERIFY(std::ranges::equal(taken.numbers, std::views::iota(int64_t{0}, count)));
        QCOMPARE(count < rows, late);
        QCOMPARE(ending.sinks->failures(),
                 late
                     ? fmt::format(
                           "Stopped before all rows had been written to out. The first {} rows were written.",
                           count)
                     : "");
    }

    void aClientEndsThoughItsLookupHangs() {
        lookups().shut = true;
        {
            const kafka::Client client({"hangs.invalid:9092"}, {.resolver = hangingLookup});
            QTRY_VERIFY_WITH_TIMEOUT(lookups().waiting > 0, 30'000);
        }
        QVERIFY(lookups().waiting > 0 && stragglerCount > 0);
        lookups().shut = false;
        QTRY_VERIFY_WITH_TIMEOUT(stragglerCount == 0, 30'000);
    }

    void aStopLeavesTheRequestToAFrozenBrokerBehind() {
        const playground::MockCluster cluster(1);
        kafka::Client client(cluster.connection(), {});
        // The first connection is only for finding the brokers.
        const kafka::Queries queries(client, {});
        queries.callOn(queries.describe().brokers, [](size_t, const std::string&) {});
        QVERIFY(client.log().anyUp());
        rd_kafka_mock_broker_set_rtt(cluster.get(), 1, 600'000);
        // The request gives up by itself after a second, which a loaded machine may take to get this far.
        bool leftBehind = false;
        for (int attempt = 0; attempt < 5 && !leftBehind; ++attempt) {
            QTRY_VERIFY_WITH_TIMEOUT(stragglerCount == 0, 30'000);
            std::stop_source stop;
            const std::jthread stopper([&] {
                std::this_thread::sleep_for(100ms);
                stop.request_stop();
            });
            QVERIFY_THROWS_EXCEPTION(kafka::Stopped, kafka::Queries(client, stop.get_token()).describe());
            std::this_thread::sleep_for(50ms);
            leftBehind = stragglerCount > 0;
        }
        QVERIFY(leftBehind);
    }
};

MILLRACE_TEST(StoppingTest)
#include "stopping_test.moc"
