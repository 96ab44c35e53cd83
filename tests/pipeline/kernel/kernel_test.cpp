// Expected values are worked out by hand, from the kernels and from CUDA's rules for warps, sectors and
// banks.
#include "pipeline/kernel/templates.h"
#include "pipeline/kernel/user_kernel.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"
#include "tests/support/views.h"

#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;

namespace {

using Touch = sim::WarpStep::Touch;

/// `body` starts on line 3.
std::string kernelOf(const std::string& body, const std::string& params = "const float* x, float* y") {
    return fmt::format(
        "__global__ void k(int n, {}) {{\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n{}\n}}", params,
        body);
}

Pipeline pipelineOf(const std::string& source, const std::map<std::string, Param>& params = {}) {
    Pipeline pipeline = chain({test::json("file {'path': 'in.csv'}"), "kernel", "table"});
    pipeline.find("kernel")->params = params;
    pipeline.find("kernel")->params["source"] = source;
    return pipeline;
}

/// Of `x` = 0, 1, 2 and so on.
sim::Sandbox traced(const std::string& source, int32_t rows, unsigned threads,
                    const std::map<std::string, double>& values = {}) {
    HostTable inputs{rows, {{"x", Type::Int64}}};
    for (int32_t row = 0; row < rows; ++row)
        inputs.columns[0].appendInteger(row);
    const KernelLaunch launch{UserKernel::compile(source), threads, values};
    sim::Sandbox sandbox = launch.prepare(inputs);
    sandbox.traces = true;
    launch.run(sandbox);
    return sandbox;
}

const sim::WarpStep& firstAccess(const sim::WarpTrace& warp, Touch touch, bool writes) {
    const auto found = std::ranges::find_if(
        warp.steps, [&](const sim::WarpStep& step) { return step.touch == touch && step.writes == writes; });
    return warp.steps.at(found - warp.steps.begin());
}

} // namespace

class KernelTest : public QObject {
    Q_OBJECT

    Folder folder_;

private Q_SLOTS:
    void initTestCase() {
        folder_.write("in.csv", "x,big,on\n1.5,9007199254740993,true\n,1,true\n-4,-2,false\n20,0,true\n");
    }

    void runsOnEveryDevice() {
        const std::string source =
            kernelOf("if (i < n) { y[i] = gain * x[i] + bias; next[i] = big[i] + 1; off[i] = !flag[i]; }",
                     "const float* __restrict__ x, long long const big[], const bool *flag, double* y,\n"
                     "long long* next, bool* off, float gain /* 3, from 0 to 5 */, int bias");
        for (const std::string& device : availableDevices()) {
            Engine engine({.device = device});
            Pipeline pipeline = pipelineOf(
                source,
                {{"columns", TextList{"\"on\" as flag"}}, {"values", TextList{"bias = 10"}}, {"block", "2"}});
            pipeline.find("table")->params["columns"] = TextList{"y", "next", "off"};
            const auto snapshot = runToEnd(engine, pipeline, folder_.path());
            QCOMPARE(viewText(*snapshot, "table"),
                     "14.5 9007199254740994 false\nnull null null\n-2.0 -1 true\n70.0 1 false\n");
            QCOMPARE(snapshot->stages.at("kernel").ranOn, device == "cuda" ? "GPU" : "SIM");
        }
    }

    void theTemplatesDoWhatTheySay() {
        // The Collatz sequences from 54, 13 and 61 have 112, 9 and 19 steps.
        const std::array expected{"3.0 null -8.0 40.0", "40 null 9 19", "1.5 null -4.0 20.0",
                                  "17.5 null 17.5 17.5"};
        QCOMPARE(kernelTemplates().size(), expected.size());
        for (size_t index = 0; index < expected.size(); ++index) {
            Engine engine({.device = "cpu"});
            Pipeline pipeline = pipelineOf(kernelTemplates()[index].source);
            pipeline.find("table")->params["columns"] = TextList{"y"};
            QCOMPARE(QString::fromStdString(viewText(*runToEnd(engine, pipeline, folder_.path()), "table"))
                         .simplified(),
                     expected.at(index));
        }
    }

    void aFaultyKernelLeavesTheLastGoodOneRunning_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const std::string& source, const QString& message) {
            QTest::newRow(name) << QString::fromStdString(source) << message;
        };
        row("a slip", kernelOf("y[i] = z;"), "Line 3: identifier \"z\" is undefined");
        row("a missing brace", kernelOf("if (i < n) {"), "expected a \"}\" at the end.");
        row("after blank lines", "\n\n" + kernelOf("y[i] = z;"), "Line 5: ");
        row("no check of n", kernelOf("y[i] = 1;"), "Line 3: write of 4 bytes out of bounds");
        row("a wild pointer", kernelOf("\n*(volatile float*)64 = 1;"), "Line 4: write of 4 bytes");
        row("an endless loop", kernelOf("while (*(volatile const float*)x > 0) {}"),
            "Line 3: endless kernel");
        row("a race",
            kernelOf("__shared__ volatile int v; __shared__ int s[2];\ns[i % 2] = i; v = s[n % 2];"),
            "Line 4: ");
        row("a barrier that some miss", kernelOf("if (i >= n) return;\n__syncthreads(); y[i] = 1;"),
            "Line 4: divergent barrier");
        row("an assertion", kernelOf("assert(n == 0);"), "Line 3: assertion");
        row("endless recursion",
            "__device__ __noinline__ int f(volatile float* p) { *p = 1; return f(p) + *p; }\n" +
                kernelOf("y[0] = f(y);"),
            "stack");
        row("too much shared memory", kernelOf("__shared__ volatile float s[20000]; s[i] = 1;"),
            "80000 bytes of shared memory");
        row("a vast variable", "__device__ char vast[1000000000];\n" + kernelOf("vast[i] = 1;"),
            "variables of more than");
        row("no kernel", "__device__ int f() { return 1; } // __global__",
            "no function is marked __global__");
        row("two kernels", kernelOf("") + "\n__global__ void other() {}",
            "Line 5: A stage has only one kernel");
        row("no output", kernelOf("", "const float* x"), "a column to write");
        row("an odd type", kernelOf("", "float* y,\nshort s"), "Line 2: The type of s must be");
        row("a bad range", kernelOf("", "float* y, float g /* 1, from 5 to 2 */"), "The range of g");
    }

    void aFaultyKernelLeavesTheLastGoodOneRunning() {
        QFETCH(QString, source);
        QFETCH(QString, message);
        Engine engine({.device = "sim"});
        const auto before = runToEnd(engine, pipelineOf(kernelTemplates()[0].source), folder_.path());
        const auto after = applyEdit(engine, pipelineOf(source.toStdString()), folder_.path());
        const StageStatus& status = after->stages.at("kernel");
        QCOMPARE(status.diagnostics.size(), 1U);
        MILLRACE_CONTAINS(status.diagnostics.at(0).message.c_str(), message);
        QVERIFY(status.diagnostics.at(0).message.find("/kernel.cu") == std::string::npos);
        QVERIFY(status.runningOldSettings && after->state == RunState::Finished);
        QCOMPARE(viewText(*after, "table"), viewText(*before, "table"));
    }

    void aFaultThatOnlyRealRowsShowStopsOnlyItsStage() {
        for (const std::string& device : availableDevices()) {
            Engine engine({.device = device});
            const auto snapshot = runToEnd(
                engine, pipelineOf(kernelOf("if (i < n)\ny[i] = x[(int)fabsf(x[i])];")), folder_.path());
            QVERIFY(snapshot->state == RunState::Finished);
            MILLRACE_CONTAINS(snapshot->stages.at("kernel").diagnostics.at(0).message.c_str(),
                              "It has stopped. Line 4: read of 4 bytes out of bounds");
            QVERIFY(!viewText(*applyEdit(engine, pipelineOf(kernelTemplates()[0].source), folder_.path()),
                              "table")
                         .empty());
        }
    }

    void aTraceShowsLanesPartAndRejoin() {
        const sim::Sandbox run =
            traced(kernelOf("if (i >= n) return;\nif (i % 4 == 0)\nprintf(\"%d;\", i);\ny[i] = 1;"), 40, 64);
        const auto lanesAt = [&](int warp, unsigned line) {
            const std::vector<sim::WarpStep>& steps = run.warps.at(warp).steps;
            return steps.at(std::ranges::find(steps, line, &sim::WarpStep::line) - steps.begin()).lanes;
        };
        QCOMPARE(lanesAt(0, 5), 0x11111111U);
        QCOMPARE(firstAccess(run.warps[0], Touch::Global, true).lanes, 0xFFFFFFFFU);
        QCOMPARE(lanesAt(1, 5), 0x11U);
        QCOMPARE(firstAccess(run.warps[1], Touch::Global, true).lanes, 0xFFU);
        MILLRACE_CONTAINS(run.printed.c_str(), "0;4;8;12;16;20;24;28;");
        uint64_t instructions = 0;
        for (const sim::WarpTrace& warp : run.warps)
            for (const sim::WarpStep& step : warp.steps)
                instructions += step.instructions;
        QCOMPARE(instructions, run.report.total.instructions);
    }

    void aTraceShowsSectorsAndBanks() {
        for (const auto& [stride, sectors] : {std::pair(1, 4U), {2, 8U}, {8, 32U}}) {
            const sim::Sandbox run = traced(kernelTemplates()[2].source, 512, 128, {{"stride", stride}});
            const sim::WarpStep& read = firstAccess(run.warps.at(1), Touch::Global, false);
            QCOMPARE(read.counts.sectors, sectors);
            QCOMPARE(read.argument, 1);
            QCOMPARE(read.places[3], 35 * stride * 4);
        }
        // In the first round, thread t reads word 2t: two words of each even bank.
        const sim::Sandbox sum = traced(kernelTemplates()[3].source, 128, 128);
        QCOMPARE(firstAccess(sum.warps.at(0), Touch::Shared, true).counts.worstBankWays, 1U);
        QCOMPARE(firstAccess(sum.warps.at(0), Touch::Shared, false).counts.worstBankWays, 2U);
        QCOMPARE(sum.sharedBytes, 4'096U);
        QCOMPARE(sum.residentBlocks, 8U);
    }
};

MILLRACE_TEST(KernelTest)
#include "kernel_test.moc"
