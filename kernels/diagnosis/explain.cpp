#include "kernels/diagnosis/explain.h"

namespace millrace {
namespace {

constexpr int oldestCapability = 75;

// A runtime works with every driver of its major version.
std::string oldestDriver(const RuntimeFacts& facts) {
    return facts.runtimeVersion >= 13000 ? "580" : "525";
}

std::string explainRuntimeError(const RuntimeFacts& facts) {
    if (facts.error == "cudaErrorStubLibrary")
        return "A stub of libcuda.so was loaded in place of the driver: take the CUDA toolkit's stubs folder "
               "out "
               "of LD_LIBRARY_PATH.";
    if (facts.driverVersion == 0)
        return "No NVIDIA driver was found: if this machine has an NVIDIA GPU, install driver " +
               oldestDriver(facts) + " or newer (in a container, also pass the GPU in).";
    if (facts.error == "cudaErrorInsufficientDriver")
        return "The NVIDIA driver is too old, as it supports CUDA " + cudaVersionText(facts.driverVersion) +
               " and Millrace uses " + cudaVersionText(facts.runtimeVersion) + ": update it to " +
               oldestDriver(facts) + " or newer.";
    if (facts.error == "cudaErrorSystemDriverMismatch")
        return "The NVIDIA driver's library and kernel module differ in version, as they do after an update: "
               "restart the machine.";
    if (facts.error.empty() || facts.error == "cudaErrorNoDevice")
        return "The NVIDIA driver sees no GPU: check that nvidia-smi lists one and that CUDA_VISIBLE_DEVICES "
               "does "
               "not hide it.";
    return "CUDA could not start (" + facts.errorText + ", " + facts.error +
           "): check that nvidia-smi works, and restart the machine if it does not.";
}

} // namespace

GpuChoice chooseGpu(const RuntimeFacts& facts) {
    if (facts.gpus.empty())
        return {0, explainRuntimeError(facts)};
    for (size_t gpu = 0; gpu < facts.gpus.size(); ++gpu)
        if (facts.gpus[gpu].capability >= oldestCapability)
            return {static_cast<int>(gpu), {}};
    return {0, "The " + facts.gpus.front().name + " is too old, with compute capability " +
                   capabilityText(facts.gpus.front().capability) + ": use a GPU of " +
                   capabilityText(oldestCapability) + " or newer (GeForce GTX 16, RTX 20, Tesla T4)."};
}

std::string explainMissingNvrtc(const RuntimeFacts& facts) {
    const std::string major = std::to_string(facts.runtimeVersion / 1000);
    return "NVRTC (libnvrtc.so." + major +
           "), which compiles expressions and kernels, is missing: `millrace doctor` gives the command that "
           "installs it.";
}

std::string explainFailedSelfTest(const RuntimeFacts& facts, const std::string& device,
                                  const std::string& failure) {
    const auto mentions = [&](const char* error) { return failure.find(error) != std::string::npos; };
    if (mentions("cudaErrorUnsupportedPtxVersion") || mentions("cudaErrorCallRequiresNewerDriver"))
        return "The NVIDIA driver is too old to prepare this build for the " + device +
               ": update it to one that supports CUDA " + cudaVersionText(facts.runtimeVersion) +
               ", or build Millrace on this machine.";
    if (mentions("cudaErrorNoKernelImageForDevice"))
        return "This build has no code for the " + device + ": build Millrace on this machine.";
    if (mentions("ran out of memory") || mentions("cudaErrorDevicesUnavailable"))
        return "The " + device + " is busy or its memory is full: close other programs that use it.";
    return "The " + device + " failed the self-test (" + failure +
           "): use the CPU, and report this with the output of `millrace doctor`.";
}

std::string cudaVersionText(int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string capabilityText(int capability) {
    return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
}

} // namespace millrace
