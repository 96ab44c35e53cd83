#include "kernels/cpu/fourier.h"
#include "kernels/cpu/tensors.h"
#include "kernels/cuda/cuda_device.h"
#include "kernels/cuda/expr/nvrtc.h"
#include "kernels/kernel_source.h"
#include "kernels/simulator/recorder.h"
#include "kernels/simulator/sandbox.h"

namespace millrace::cuda {
namespace {

/// The libraries are machine code, which cannot be interpreted, so their work is done on the host.
class SimulatedTensors final : public Tensors {
public:
    using Tensors::Tensors;

    Dense convolve(const Dense& input, const Convolution& layer) override {
        return toDevice(host_.convolve(toHost(input), layer));
    }
    Dense activate(const Dense& input, Activation function) override {
        return toDevice(host_.activate(toHost(input), function));
    }
    Dense pool(const Dense& input, const Pooling& layer) override {
        return toDevice(host_.pool(toHost(input), layer));
    }
    Buffer multiply(const Gemm& product) override {
        Gemm fetched = product;
        fetched.a = read(product.a);
        fetched.b = read(product.b);
        return toDevice({.values = host_.multiply(fetched)}).values;
    }
    bool hasLayers() const override { return true; }
    bool hasMultiply() const override { return true; }
    std::optional<NativeGpu> gpu() override { return std::nullopt; }

private:
    Dense toHost(const Dense& block) { return {block.type, block.rows, read(block.values)}; }
    Dense toDevice(const Dense& block) {
        return {block.type, block.rows, write({block.values.as<std::byte>(), block.values.bytes()})};
    }

    cpu::Workers workers_{1};
    cpu::Tensors host_{{}, workers_};
};

class SimulatedDevice : public CudaDevice {
public:
    explicit SimulatedDevice(const GpuOptions& options)
        : CudaDevice({"sim", "CUDA simulator (runs on the CPU)", "SIM", {}, true}, options, CodeFormat::Ptx) {
    }

    /// Waits as a GPU would, but gives no time: the interpreter's speed must never pass for a GPU's.
    double secondsBetween(const Marker& from, const Marker& to) override {
        CudaDevice::secondsBetween(from, to);
        return 0;
    }

    /// cuFFT is machine code, which cannot be interpreted.
    Column fourier(const Column& samples, int32_t size, int32_t frames) override {
        const HostTable input = download({{size * frames}, {samples}});
        HostColumn bins("", Type::Float64);
        bins.words = onHost_.transform(input.columns[0].words.data(), size, frames);
        bins.rows = static_cast<int32_t>(bins.words.size());
        return upload({bins.rows, {bins}}).columns[0];
    }
    bool hasFourier() const override { return cpu::Fourier::available(); }
    TensorUnit& tensors() override { return simulated_; }

private:
    cpu::Fourier onHost_;
    SimulatedTensors simulated_{context()};
};

/// Tells the recorder the sources that NVRTC is given, of which the simulator sees only the PTX.
class RecordedDevice final : public SimulatedDevice {
public:
    RecordedDevice() : SimulatedDevice({.pooled = false}) {}

    std::vector<Column> evaluate(const Program& program, const Table& input) override {
        recorder_.source = KernelSource(program, textBounds(program)).text;
        return SimulatedDevice::evaluate(program, input);
    }
    void launch(const std::string& source, const std::string& entry, unsigned blocks, unsigned threads,
                std::span<void*> arguments) override {
        recorder_.source = source;
        SimulatedDevice::launch(source, entry, blocks, threads, arguments);
    }
    /// Waits.
    void giveLaunches(std::vector<sim::RecordedLaunch>& launches) const {
        context().wait();
        for (const auto& launch : recorder_.launches)
            launches.push_back(std::move(*launch));
    }

private:
    sim::Recorder recorder_;
};

class SimulatorModule final : public DeviceModule {
public:
    RuntimeFacts probe() const override { return probeRuntime(); }
    std::string nvrtcVersion() const override { return loadedNvrtcVersion(); }

    std::shared_ptr<Device> open(const GpuOptions& options) const override {
        return std::make_shared<SimulatedDevice>(options);
    }

    CompiledKernel compileKernel(const std::string& source) const override {
        constexpr int capability = 75;
        return cuda::compileKernel(source, capability, CodeFormat::Ptx);
    }
    void interpret(sim::Sandbox& sandbox) const override { sim::runSandbox(sandbox); }
    void record(const std::function<void(Device&)>& work,
                std::vector<sim::RecordedLaunch>& launches) const override {
        RecordedDevice device;
        work(device);
        device.giveLaunches(launches);
    }
};

} // namespace
} // namespace millrace::cuda

const millrace::DeviceModule* millraceDeviceModule() {
    static const millrace::cuda::SimulatorModule module;
    return &module;
}
