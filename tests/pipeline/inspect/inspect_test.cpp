#include "kernels/open_device.h"
#include "pipeline/inspect/device_race.h"
#include "pipeline/inspect/stage_kernels.h"
#include "pipeline/playground/playground.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <QDir>

using namespace millrace;
using namespace millrace::test;

namespace {

Capture captureOf(std::vector<std::string> stages, const std::filesystem::path& folder = {}) {
    std::ranges::transform(stages, stages.begin(), test::json);
    Engine engine({.device = "cpu"});
    if (const std::string failure = runToEnd(engine, chain(stages), folder)->failure; !failure.empty())
        throw std::runtime_error(failure);
    return *engine.takeCapture().get();
}

/// The offset of the message that a thread handled, or -1.
int64_t offsetOf(const Inspection& launch, size_t thread) {
    const int32_t row = launch.threadRows.at(thread);
    return row < 0 ? -1 : launch.rows.find("_offset")->integer(row);
}

Contender contender(const char* badge, const std::vector<double>& rates) {
    Contender made{{.badge = badge}};
    for (const double rate : rates)
        made.heats.push_back({1 << 3 * made.heats.size(), 0, rate});
    return made;
}

} // namespace

class InspectTest : public QObject {
    Q_OBJECT

    Folder folder_;

private Q_SLOTS:
    void aStageGetsTheLatestRowsThatReachIt() {
        const Capture capture =
            captureOf({"numbers {'count': 50000, 'batch': 100}", "filter {'where': 'i % 10 = 0'}",
                       "compute {'select': ['i * 2 as d']}", "number {'value': 'sum(d)'}"});
        const StageKernels kernels = inspectStage(capture, "compute", {});
        QCOMPARE(kernels.launches.size(), 1);
        const Inspection& launch = kernels.launches[0];
        QCOMPARE(offsetOf(launch, 0), 50'000 - 256 * 10);
        QCOMPARE(offsetOf(launch, 255), 49'990);
        QCOMPARE(offsetOf(launch, 256), -1);
        QVERIFY(launch.launch.files.at(0).ends_with("expression.cu"));
        const sim::WarpStep& first = launch.launch.warps.at(0).steps.at(0);
        MILLRACE_CONTAINS(QString::fromStdString(launch.launch.source).split('\n').value(int(first.line) - 1),
                          "evaluate");

        // As after stepping back through history.
        const StageKernels earlier = inspectStage(capture, "compute", {}, 35);
        QCOMPARE(earlier.rows, 4);
        QCOMPARE(offsetOf(earlier.launches.at(0), 3), 30);
    }

    void aRowIsFollowedFromKernelToKernel() {
        const Capture capture =
            captureOf({"numbers {'count': 256}",
                       "group {'by': ['i % 5 as k'], 'select': ['sum(i * i) as s']}", "table"});
        const StageKernels kernels = inspectStage(capture, "group", {});
        const auto adding = std::ranges::find_if(kernels.launches, [](const Inspection& launch) {
            return launch.launch.report.total.atomics > 0;
        });
        QVERIFY(adding != kernels.launches.end() && adding != kernels.launches.begin());
        QCOMPARE(offsetOf(*adding, 77), 77);
    }

    void aThreadOfOnesOwnKernelHasTheRowThatItWrites() {
        HostTable rows{64, {{"x", Type::Int64}}};
        while (rows.columns[0].rows < rows.rows)
            rows.columns[0].appendInteger(1);
        const Inspection launch =
            inspectKernel({UserKernel::compile("__global__ void k(int n, const float* x, float* y) { y[n - 1 "
                                               "- threadIdx.x] = x[threadIdx.x / 2]; }"),
                           64},
                          rows);
        QCOMPARE(launch.threadRows.at(5), 58);
    }

    void everyStageOfTheExamplesCanBeInspected_data() {
        QTest::addColumn<QString>("path");
        for (const QFileInfo& file : QDir(sourceRoot() + "/resources/examples").entryInfoList({"*.json"}))
            QTest::newRow(qPrintable(file.baseName())) << file.filePath();
    }

    void everyStageOfTheExamplesCanBeInspected() {
        QFETCH(const QString, path);
        const Playground playground({.rate = 1'000});
        Pipeline pipeline = loadPipeline(path.toStdString());
        for (StageSpec& stage : pipeline.stages)
            if (stage.type == "kafka") {
                stage.params["until"] = "end";
                stage.params["from"] = stage.text("topic") == "camera" ? "-2" : "beginning";
            }
        Engine engine({.device = "cpu", .connect = [&](const std::string&, const std::string&) {
                           return playground.connection();
                       }});
        const std::shared_ptr<const Snapshot> run = runToEnd(engine, pipeline, folder_.path());
        QCOMPARE(run->failure, "");
        const std::shared_ptr<const Capture> capture = engine.takeCapture().get();
        size_t launches = 0;
        for (const auto& [id, status] : run->stages) {
            if (status.rowsIn == 0)
                continue;
            for (const Inspection& launch : inspectStage(*capture, id, folder_.path()).launches) {
                QVERIFY2(launch.launch.report.total.instructions > 0 &&
                             !launch.launch.warps.at(0).steps.empty() &&
                             launch.launch.ptx.find("ret;") != std::string::npos && launch.occupancy() > 0,
                         id.c_str());
                ++launches;
            }
        }
        QVERIFY(launches > 0);
    }

    void aSinkIsNeitherInspectedNorRacedIntoWriting() {
        const Capture capture = captureOf(
            {"numbers {'count': 300}", "filter {'where': 'i > 1'}", "write_file {'path': 'out.jsonl'}"},
            folder_.path());
        QVERIFY(std::filesystem::remove(folder_.path() / "out.jsonl"));
        QVERIFY(inspectStage(capture, "write_file", folder_.path()).onHost);
        QVERIFY(!inspectStage(capture, "filter", folder_.path()).launches.empty());
        QVERIFY(!raceDevices(capture, {folder_.path()}).front().heats.empty());
        QVERIFY(!std::filesystem::exists(folder_.path() / "out.jsonl"));
    }

    void aRaceTakesTheBatchSizesThatHistoryAllowsAndNothingSimulated() {
        const Capture capture = captureOf({"numbers {'count': 2100}", "filter {'where': 'i > 1'}", "number"});
        const std::vector<Contender> race = raceDevices(
            capture,
            {.open = [](const std::string& kind) { return openDevice(kind == "cuda" ? "sim" : kind).device; },
             .heatTime = {}});
        QList<std::pair<int32_t, int64_t>> heats;
        for (const Heat& heat : race.at(0).heats)
            heats.emplaceBack(heat.batchRows, heat.messages);
        // With no time to spend, four batches of which the first is not timed. There are not four of 4,096.
        QCOMPARE(heats, (decltype(heats){{1, 3}, {8, 24}, {64, 192}, {512, 1'536}}));
        QVERIFY(race.at(1).heats.empty());
        MILLRACE_CONTAINS(raceVerdict(race).c_str(),
                          "The GPU was not measured. Stage filter would run on the simulator");

        const Capture own = captureOf(
            {"numbers", "kernel {'source': '__global__ void k(int n, const float* i, float* y) {}'}",
             "table"});
        MILLRACE_CONTAINS(raceDevices(own, {}).at(0).refusal.c_str(),
                          "Stage kernel would run on the simulator");
    }

    void theVerdictSaysWhereTheCpuWins() {
        const Contender cpu = contender("CPU", {10, 50, 90});
        const auto against = [&](const std::vector<double>& rates) {
            return QString::fromStdString(raceVerdict({cpu, contender("GPU", rates)}));
        };
        MILLRACE_CONTAINS(against({1, 20, 200}),
                          "The CPU wins with batches of 1, 8, and the GPU with the others.");
        MILLRACE_CONTAINS(against({1, 2, 3}), "The CPU wins at every batch size.");
        MILLRACE_CONTAINS(against({20, 300, 100}),
                          "The GPU is fastest with batches of 8: 300 messages a second.");
    }
};

MILLRACE_TEST(InspectTest)
#include "inspect_test.moc"
