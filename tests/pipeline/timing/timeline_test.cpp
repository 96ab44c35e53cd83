#include "kernels/transfer_log.h"
#include "pipeline/timing/step_times.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QCoreApplication>
#include <QProcess>

using namespace millrace;
using namespace millrace::test;

namespace {

using Phase = Interval::Phase;
using TimedBy = Interval::TimedBy;

std::vector<Interval> timelineOf(const std::string& device, const std::string& stage, bool awake = true) {
    const auto timeline = std::make_shared<Timeline>();
    Engine engine({.device = device, .timeline = timeline});
    const Pipeline pipeline =
        chain({test::json("numbers {'count': 300, 'batch': 100}"), test::json(stage), "number"});
    // Compiling may take longer than the timeline stays awake, so the run that counts is the second.
    for (int run = 0; run < 2; ++run) {
        if (awake)
            timeline->wake();
        engine.setPipeline(pipeline, {});
        engine.start();
        const uint64_t revision = engine.setPipeline(pipeline, {});
        await(engine, [&](const Snapshot& snapshot) {
            if (awake)
                timeline->wake();
            return snapshot.revision == revision && snapshot.state == RunState::Finished;
        });
    }
    return timeline->intervals();
}

std::vector<Interval> only(std::vector<Interval> intervals, Phase phase, const std::string& stage = {}) {
    std::erase_if(intervals, [&](const Interval& it) {
        return it.phase != phase || (!stage.empty() && (it.stage != stage || it.amount == 0));
    });
    return intervals;
}

Marker at(double seconds) {
    return std::make_shared<double>(seconds);
}

/// Has only a clock, which stands at 10 s, and one copy to tell of.
struct StoppedGpu final : Device, TransferLog {
    const DeviceInfo& info() const override { return own; }
    Marker mark() override { return at(10); }
    double secondsBetween(const Marker& from, const Marker& to) override {
        return *static_cast<double*>(to.get()) - *static_cast<double*>(from.get());
    }
    std::vector<Transfer> takeTransfers(bool) override { return {{true, 64, at(9.990), at(9.991)}}; }

    size_t memoryInUse() const override { std::abort(); }
    Table upload(HostTable) override { std::abort(); }
    Table decodeJson(const json::Job&) override { std::abort(); }
    HostTable download(const Table&) override { std::abort(); }
    int32_t count(const RowCount&) override { std::abort(); }
    std::vector<Column> evaluate(const Program&, const Table&) override { std::abort(); }
    Table filter(const Table&, const Column&) override { std::abort(); }
    Table repeat(const Table&, int32_t) override { std::abort(); }
    Table gather(const Table&, const Column&, const RowCount&) override { std::abort(); }
    Table concat(std::span<const Table>) override { std::abort(); }
    Table sort(const Table&, std::span<const SortKey>) override { std::abort(); }
    Column fourier(const Column&, int32_t, int32_t) override { std::abort(); }
    bool hasFourier() const override { std::abort(); }
    TensorUnit& tensors() override { std::abort(); }
    std::unique_ptr<Dictionary> makeDictionary(std::vector<Field>) override { std::abort(); }
    std::unique_ptr<Accumulator> makeAccumulator(Reduction, Type) override { std::abort(); }
    std::unique_ptr<EventClock> makeEventClock() override { std::abort(); }
    std::unique_ptr<KeyedScan> makeScan(const ScanRule&) override { std::abort(); }
    std::unique_ptr<MovingWindow> makeMovingWindow(const MovingRule&) override { std::abort(); }

    DeviceInfo own{"cuda"};
};

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBatchIsFetchedThenDecodedThenFiltered() {
        const std::vector<Interval> all = timelineOf("cpu", "filter {'where': 'i > 5'}");
        const std::vector<Interval> fetches = only(all, Phase::Fetch);
        QCOMPARE(fetches.size(), 3);
        for (size_t batch = 0; batch < fetches.size(); ++batch) {
            const Interval decode = only(all, Phase::Decode).at(batch);
            const Interval filter = only(all, Phase::Stages, "filter").at(batch);
            QVERIFY(fetches[batch].ended <= decode.began + 1 && decode.ended <= filter.began);
            QVERIFY(decode.batch == fetches[batch].batch && filter.batch == decode.batch &&
                    filter.amount == 100);
        }
        QVERIFY(only(all, Phase::CopyIn).empty() && only(all, Phase::Simulator).empty());
        QVERIFY(timelineOf("cpu", "filter {'where': 'i > 5'}", false).empty());
    }

    void nothingSimulatedHasALength() {
        const std::vector<Interval> simulated = timelineOf("sim", "filter {'where': 'i > 5'}");
        for (const Phase phase : {Phase::CopyIn, Phase::Stages, Phase::CopyOut}) {
            QVERIFY(!only(simulated, phase).empty());
            for (const Interval& interval : only(simulated, phase))
                QVERIFY(interval.timedBy == TimedBy::Nothing && interval.began == interval.ended);
        }
        const std::vector<Interval> mixed =
            timelineOf("cpu", "kernel {'source': '__global__ void k(int n, const float* i, float* y) {}'}");
        QCOMPARE(only(mixed, Phase::Stages, "kernel").at(0).timedBy, TimedBy::Nothing);
        QCOMPARE(only(mixed, Phase::Stages, "number").at(0).timedBy, TimedBy::HostClock);
        QCOMPARE(only(mixed, Phase::Simulator, "kernel").size(), 3);
    }

    void aGpusEventsAreLaidOnTheHostsClock() {
        const Plan plan = planPipeline(chain({"numbers", test::json("filter {'where': 'i > 5'}")}), {}, {});
        StoppedGpu gpu;
        Timeline timeline;
        timeline.wake();
        const int64_t before = steadyMicros();
        noteStep(timeline, gpu, std::array{StageTime{plan.find("filter"), 1, 2, at(9.992), at(9.996)}}, 7);
        const int64_t after = steadyMicros();
        const Interval copy = timeline.intervals().at(0);
        const Interval kernels = timeline.intervals().at(1);
        QVERIFY(copy.began >= before - 10'000 && copy.began <= after - 10'000);
        QCOMPARE((QList{copy.ended - copy.began, kernels.began - copy.began, kernels.ended - kernels.began}),
                 (QList<int64_t>{1'000, 2'000, 4'000}));
        QVERIFY(copy.timedBy == TimedBy::CudaEvents && kernels.timedBy == TimedBy::CudaEvents);
    }

    void aKernelsTrialIsNoTimeOfAGpus() {
        const Plan plan = planPipeline(chain({"numbers", test::json("filter {'where': 'i > 5'}")}), {}, {});
        StoppedGpu gpu;
        Timeline timeline;
        timeline.wake();
        noteStep(timeline, gpu,
                 std::array{StageTime{plan.find("filter"), 1, 9, at(9.992), at(9.996), 3, true}}, 7);
        QCOMPARE(only(timeline.intervals(), Phase::Stages).at(0).timedBy, TimedBy::Nothing);
        QCOMPARE(only(timeline.intervals(), Phase::Simulator).at(0).ended, 9);
    }

    void anotherDeviceDoesNotInheritTheTimes() {
        const auto timeline = std::make_shared<Timeline>();
        Engine engine({.device = "cpu", .timeline = timeline});
        timeline->wake();
        runToEnd(engine, chain({"numbers", "number"}), {});
        QVERIFY(!timeline->intervals().empty());
        engine.setDevice("sim");
        await(engine, [](const Snapshot& snapshot) { return snapshot.device.kind == "sim"; });
        QVERIFY(timeline->intervals().empty());
    }

    void aProfilerIsToldTheRanges() {
        const Folder folder;
        const QString file =
            folder.write("p.json", toJson(chain({"numbers", test::json("hot=filter {'where': 'i > 998'}"),
                                                 test::json("write_file {'path': '-'}")})));
        qputenv("NVTX_INJECTION64_PATH",
                (QCoreApplication::applicationDirPath() + "/nvtx_listener.so").toUtf8());
        const ProgramResult result = runMillrace({"run", file, "--device", "cpu"});
        qunsetenv("NVTX_INJECTION64_PATH");
        QCOMPARE(result.exitCode, 0);
        for (const char* name : {"fetch", "decode", "hot"})
            QVERIFY2(result.err.contains(QString("push %1\n").arg(name)), name);
        QCOMPARE(result.err.count("push "), result.err.count("pop\n"));
    }
};

MILLRACE_TEST(TimelineTest)
#include "timeline_test.moc"
