#include "kernels/diagnosis/doctor.h"

#include "kernels/cpu/cpu_device.h"
#include "kernels/diagnosis/explain.h"
#include "kernels/libraries/cublas.h"
#include "kernels/libraries/cudnn.h"
#include "kernels/libraries/library_places.h"
#include "kernels/libraries/onnx.h"
#include "kernels/selftest/self_test.h"

#include <algorithm>

namespace millrace {
namespace {

using Verdict = DoctorLine::Verdict;

std::string describeLibrary(const std::string& version, const std::string& users) {
    return version.empty() ? "not found; needed for " + users : version;
}

std::string describeDriver(const RuntimeFacts& facts) {
    if (facts.driverVersion == 0)
        return "not found";
    const std::string release = driverRelease();
    return (release.empty() ? "" : release + ", ") + "supports CUDA " + cudaVersionText(facts.driverVersion);
}

std::string describeGpu(const GpuFacts& gpu) {
    return gpu.name + ", compute capability " + capabilityText(gpu.capability) + ", " +
           std::to_string(gpu.multiprocessors) + " multiprocessors, " + std::to_string(gpu.memory >> 20) +
           " MiB";
}

SelfTestResult openAndTest(const DeviceModule& module, int gpu, const SelfTestOptions& options,
                           bool& lacksFourier) {
    try {
        const auto device = module.open({gpu});
        lacksFourier = !device->hasFourier();
        return runSelfTest(*device, options);
    } catch (const DeviceError& error) {
        return {{{"open", 0, error.what()}}};
    }
}

std::string describePass(const SelfTestResult& result, const std::string& where) {
    return "passed on " + where + ": " + std::to_string(result.comparisons()) + " comparisons with the CPU";
}

class Doctor {
public:
    Doctor(std::stop_token stop, const DoctorSources& sources) : stop_(std::move(stop)), sources_(sources) {}

    DoctorReport run() {
        add("CPU", makeCpuDevice()->info().name);
        report_.conclusion = "Pipelines will run on the CPU.";
        try {
            examine(sources_.module("cuda"));
        } catch (const DeviceError& error) {
            add("Problem", error.what(), Verdict::Fault);
        }
        return report_;
    }

private:
    void add(std::string topic, std::string text, Verdict verdict = Verdict::Fine) {
        report_.lines.push_back({std::move(topic), std::move(text), verdict});
    }

    void examine(const DeviceModule& module) {
        const RuntimeFacts facts = module.probe();
        const std::string nvrtc = module.nvrtcVersion();
        add("Driver", describeDriver(facts));
        add("Runtime", "CUDA " + cudaVersionText(facts.runtimeVersion) + ", built in");
        add("NVRTC", nvrtc.empty() ? "not found" : nvrtc);
        add("cuDNN", describeLibrary(cudnn::version(), "Convolve, Activate and Pool on a GPU"));
        add("cuBLAS", describeLibrary(cublas::version(), "Learn on a GPU"));
        add("ONNX", describeLibrary(onnx::version(), "ONNX models"));
        for (size_t gpu = 0; gpu < facts.gpus.size(); ++gpu)
            add("GPU " + std::to_string(gpu), describeGpu(facts.gpus[gpu]));

        const GpuChoice choice = chooseGpu(facts);
        if (!choice.obstacle.empty())
            add("No GPU", choice.obstacle, Verdict::Notice);
        const bool hasGpu = choice.obstacle.empty();
        if (nvrtc.empty())
            add("No NVRTC",
                hasGpu ? explainMissingNvrtc(facts)
                       : "It is all that the simulator and the kernel lessons need.",
                hasGpu ? Verdict::Fault : Verdict::Notice);
        else if (hasGpu)
            testGpu(module, facts, choice.gpu);
        else
            testSimulator();
        if (nvrtc.empty() ||
            (hasGpu && (cudnn::version().empty() || cublas::version().empty() || lacksFourier_)))
            add("Install", installCommand(facts.runtimeVersion, hasGpu), Verdict::Notice);
    }

    void testGpu(const DeviceModule& module, const RuntimeFacts& facts, int gpu) {
        const std::string& name = facts.gpus[gpu].name;
        const SelfTestResult result = openAndTest(module, gpu, {.stop = stop_}, lacksFourier_);
        if (stop_.stop_requested())
            return add("Self-test", "stopped", Verdict::Notice);
        sources_.record.set(facts, gpu, result.failure().empty());
        if (!result.failure().empty())
            return add("Self-test", explainFailedSelfTest(facts, name, result.failure()), Verdict::Fault);
        add("Self-test", describePass(result, "the " + name));
        report_.conclusion = "Pipelines will run on the " + name + ".";
    }

    void testSimulator() {
        const SelfTestResult result = openAndTest(
            sources_.module("sim"), 0, {.quick = true, .largest = 257, .stop = stop_}, lacksFourier_);
        if (stop_.stop_requested())
            add("Self-test", "stopped", Verdict::Notice);
        else if (result.failure().empty())
            add("Self-test", describePass(result, "the simulator, which is not a GPU"));
        else
            add("Self-test", explainFailedSelfTest({}, "simulator", result.failure()), Verdict::Fault);
    }

    std::stop_token stop_;
    const DoctorSources& sources_;
    DoctorReport report_;
    bool lacksFourier_ = false;
};

} // namespace

bool DoctorReport::hasFault() const {
    return std::ranges::find(lines, Verdict::Fault, &DoctorLine::verdict) != lines.end();
}

std::string DoctorReport::text() const {
    size_t width = 0;
    for (const DoctorLine& line : lines)
        width = std::max(width, line.topic.size() + 2);
    std::string text;
    for (const DoctorLine& line : lines)
        text += line.topic + std::string(width - line.topic.size(), ' ') + line.text + '\n';
    return text + '\n' + conclusion + '\n';
}

DoctorReport runDoctor(const std::stop_token& stop, const DoctorSources& sources) {
    return Doctor(stop, sources).run();
}

} // namespace millrace
