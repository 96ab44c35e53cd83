#include "kernels/open_device.h"
#include "kernels/selftest/inputs.h"
#include "kernels/selftest/programs/arguments.h"
#include "kernels/selftest/sample_program.h"
#include "kernels/selftest/tensor_inputs.h"
#include "kernels/selftest/trial.h"
#include "kernels/selftest/whole_path.h"
#include "kernels/tensors/learner.h"
#include "kernels/transfer_log.h"

namespace millrace::selftest {
namespace {

constexpr const char* usage = R"(Usage: millrace_benchmark [OPTION]...
Times each operation of a device, and the whole way from JSON to a window's totals, beside the CPU's.
A GPU is timed by CUDA events before and after the calls. It prints the medians as a Markdown table.
  --device cuda|cpu   cuda by default
  --rows N            in a batch, 1000000 by default
  --runs N            of each operation after one to warm up, 9 by default
)";

constexpr int32_t fewKeys = 64;
constexpr int32_t partitions = 12;

// The first columns are those of sampleTypes.
enum Columns : uint8_t { Integer, Real, Name, Flag, FewIds, Lane, Time };

HostTable makeBatch(int32_t rows) {
    Inputs inputs(1);
    int64_t now = 0;
    return tableOf(
        {inputs.integers(rows, rows), inputs.reals(rows, -20, 60, 1),
         inputs.column(Type::String, rows, 0,
                       [&] { return Value::text("sensor-" + std::to_string(inputs.below(fewKeys))); }),
         inputs.flags(rows, 50), inputs.integers(rows, fewKeys), inputs.integers(rows, partitions),
         inputs.column(Type::Timestamp, rows, 0, [&] { return Value::timestamp(now += 10); })});
}

/// As many messages as the batch has rows, in the engine's batches of about 1 MiB.
std::vector<JsonMessages> makeMessages(int32_t count) {
    constexpr int32_t inBatch = 8'000;
    Inputs inputs(1);
    std::vector<JsonMessages> batches;
    for (int32_t first = 0; first < count; first += inBatch)
        batches.push_back(sensorReadings(inputs, first, std::min(inBatch, count - first)));
    return batches;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// By the events around the copies alone, from and to pinned memory.
void printBandwidth(Device& gpu, int runs) {
    constexpr int32_t words = 8 << 20;
    auto& log = dynamic_cast<TransferLog&>(gpu);
    const HostTable host = tableOf({Inputs(1).integers(words, words)});
    std::vector<double> up;
    std::vector<double> down;
    log.takeTransfers(true);
    for (int run = 0; run <= runs; ++run)
        gpu.download(gpu.upload(host));
    for (const Transfer& copy : log.takeTransfers(false))
        (copy.toDevice ? up : down)
            .push_back(static_cast<double>(copy.bytes) / gpu.secondsBetween(copy.began, copy.ended));
    std::printf("Copies of 64 MiB: %.1f GB/s to the GPU, %.1f GB/s from it\n", median(up) / 1e9,
                median(down) / 1e9);
}

struct Timing {
    const char* operation;
    double seconds;
};

class Bench {
public:
    Bench(Device& device, const HostTable& host, int runs)
        : device_(device), host_(host), batch_(device.upload(host)), runs_(runs) {}

    HostTable totals; ///< Of the whole path.

    std::vector<Timing> run(std::span<const JsonMessages> messages) {
        timeMessages(messages);
        const std::vector<Column>& columns = batch_.columns;
        HostTable copy;
        time("upload", [&] { device_.upload(std::move(copy)); }, [&] { copy = host_; });
        time("download", [&] { device_.download(batch_); });
        timeProgram("evaluate arithmetic", arithmeticProgram());
        timeProgram("evaluate with text", sampleProgram(0));
        time("filter, half kept", [&] { device_.filter(batch_, columns[Flag]); });
        time("repeat 3 times", [&] { device_.repeat(batch_, 3); });
        time("gather at random", [&] { device_.gather(batch_, columns[Integer], batch_.rows); });
        time("concat 2 tables", [&] { device_.concat(std::vector{batch_, batch_}); });
        time("sort by float", [&] { device_.sort(batch_, std::vector{SortKey{Real}}); });
        time("sort by text", [&] { device_.sort(batch_, std::vector{SortKey{Name}}); });
        timeEncoding("encode 64 known texts", columns[Name]);
        timeEncoding("encode many known integers", columns[Integer]);
        timeReduction("count, 64 groups", Reduction::Count, columns[FewIds], fewKeys);
        timeReduction("mean, 64 groups", Reduction::Mean, columns[FewIds], fewKeys);
        timeReduction("mean, many groups", Reduction::Mean, columns[Integer], host_.rows);
        timeReduction("stddev, 64 groups", Reduction::StdDev, columns[FewIds], fewKeys);
        const auto clock = device_.makeEventClock();
        time("event clock, 12 lanes",
             [&] { clock->advance(&columns[Lane], columns[Time], batch_.rows, partitions); });
        timeOrdered();
        timeTensors();
        return timings_;
    }

private:
    void time(const char* operation, const std::function<void()>& work,
              const std::function<void()>& prepare = {}) {
        std::vector<double> seconds;
        for (int i = 0; i <= runs_; ++i) {
            if (prepare)
                prepare();
            const Marker start = device_.mark();
            work();
            if (const double taken = device_.secondsBetween(start, device_.mark()); i > 0)
                seconds.push_back(taken);
        }
        timings_.push_back({operation, median(seconds)});
    }

    void timeMessages(std::span<const JsonMessages> messages) {
        const json::Layout layout = readingsLayout();
        time("decode, filter and window", [&] { totals = wholePath(device_, messages); });
        time("decode JSON, from one thread", [&] {
            for (const JsonMessages& batch : messages)
                batch.decode(device_, layout);
        });
    }

    void timeOrdered() {
        const std::vector<Column>& columns = batch_.columns;
        const auto scan = device_.makeScan({.kind = Scan::Ewma, .weight = 0.1});
        time("ewma, 64 keys",
             [&] { scan->run(columns[FewIds], nullptr, columns[Real], batch_.rows, fewKeys); });
        const Table rows{batch_.rows, {columns[FewIds], columns[Time], columns[Real]}};
        time("moving mean, 64 keys",
             [&] { device_.makeMovingWindow({Reduction::Mean, Type::Float64, 100})->add(rows, fewKeys); });
        constexpr int32_t frame = 1'024;
        if (device_.hasFourier())
            time("fourier, frames of 1024",
                 [&] { device_.fourier(columns[Real], frame, host_.rows / frame); });
    }

    /// On frames of 640 by 360, with about as many pixels in all as the batch has rows.
    void timeTensors() {
        TensorUnit& unit = device_.tensors();
        Inputs inputs(1);
        const int32_t frames = std::max(1, host_.rows / (640 * 360));
        const Column pictures =
            unpack(unit, HostDense(inputs, {Element::UInt8, {360, 640, 3}}, frames, 0, 255).on(device_));
        const PrepareRule rule{{640, 640, Fit::Letterbox}};
        time("prepare, 640 by 640", [&] { prepare(unit, pictures, frames, rule); });
        const Dense maps = prepare(unit, pictures, frames, rule);
        if (unit.hasLayers()) {
            const Convolution filters{8, 3, 3, 1, 1, 1, 1, std::vector(size_t{8} * 27, 0.5F)};
            time("convolve, 8 filters", [&] { unit.convolve(maps, filters); });
            time("pool, 2 by 2", [&] { unit.pool(maps, {}); });
        }
        const DetectInput output{HostDense(inputs, {Element::Float32, {84, 8'400}}, frames, 0, 1).on(device_),
                                 {},
                                 &pictures,
                                 std::vector<uint8_t>(80, 1)};
        const DetectRule boxes{BoxLayout::Yolo8, 8'400, 80, 0, 0, false, 0.999F, rule.framing, {100, 0.45F}};
        time("detect, YOLOv8", [&] { bestBoxes(unit, output, boxes); });
        if (!unit.hasMultiply())
            return;
        const std::vector<uint8_t> labelled(host_.rows / 30 + 1, 1);
        const Dense rows =
            HostDense(inputs, {Element::Float64, {30}}, static_cast<int32_t>(labelled.size()), 0, 1)
                .on(device_);
        Learner learner(unit, {29, 16});
        time("learn, 16 hidden units", [&] { learner.scoreAndLearn(rows, labelled); });
    }

    void timeProgram(const char* operation, const Program& program) {
        time(operation, [&] { device_.evaluate(program, batch_); });
    }

    void timeEncoding(const char* operation, const Column& keys) {
        const auto dictionary = device_.makeDictionary({{keys.name, keys.type}});
        time(operation, [&] { dictionary->encode({batch_.rows, {keys}}); });
    }

    void timeReduction(const char* operation, Reduction reduction, const Column& ids, int32_t groups) {
        const auto state = device_.makeAccumulator(reduction, Type::Float64);
        time(operation, [&] { state->add(ids, &batch_.columns[Real], batch_.rows, groups); });
    }

    Device& device_;
    const HostTable& host_;
    Table batch_;
    int runs_;
    std::vector<Timing> timings_;
};

int run(Arguments& arguments) {
    const std::string kind = arguments.text("--device", "cuda");
    const int rows = arguments.number("--rows", 1'000'000, 1, 30'000'000);
    const int runs = arguments.number("--runs", 9, 1, 10'000);
    arguments.finish();
    if (kind == "sim")
        throw std::invalid_argument("The simulator cannot be timed: its speed says nothing about a GPU's.");
    if (kind != "cuda" && kind != "cpu")
        throw std::invalid_argument("--device takes cuda or cpu, not " + kind);

    const auto gpu = kind == "cuda" ? openDevice(kind).device : nullptr;
    const auto cpu = openDevice("cpu").device;
    const HostTable host = makeBatch(rows);
    std::printf("%d rows in %zu columns, median of %d runs\n%s\n", rows, host.columns.size(), runs,
                cpu->info().name.c_str());
    const std::vector<JsonMessages> messages = makeMessages(rows);
    Bench cpuBench(*cpu, host, runs);
    const std::vector<Timing> onCpu = cpuBench.run(messages);
    std::vector<Timing> onGpu;
    if (gpu) {
        std::printf("GPU, %s\n", gpu->info().name.c_str());
        printBandwidth(*gpu, runs);
        Bench gpuBench(*gpu, host, runs);
        onGpu = gpuBench.run(messages);
        if (const std::string wrong = difference(gpuBench.totals, cpuBench.totals, 1e-9); !wrong.empty())
            throw DeviceError("The GPU's totals are not the CPU's: " + wrong);
    }

    std::printf("\n| Operation | CPU ms |%s\n|---|--:|%s\n", gpu ? " GPU ms | CPU/GPU |" : "",
                gpu ? "--:|--:|" : "");
    for (const Timing& timing : onCpu) {
        std::printf("| %-28s | %9.3f |", timing.operation, timing.seconds * 1000);
        // A device may lack a library that the other has.
        if (const auto other =
                std::ranges::find(onGpu, std::string_view(timing.operation), &Timing::operation);
            other != onGpu.end())
            std::printf(" %9.3f | %7.2f |", other->seconds * 1000, timing.seconds / other->seconds);
        std::printf("\n");
    }
    return 0;
}

} // namespace
} // namespace millrace::selftest

int main(int argc, char** argv) {
    using namespace millrace::selftest;
    return runProgram(argc, argv, usage, run);
}
