#pragma once

#include "kernels/device.h"
#include "kernels/kernel_host.h"

#include <filesystem>

namespace millrace {

namespace sim {
struct RecordedLaunch;
struct Sandbox;
} // namespace sim

struct GpuFacts {
    std::string name;
    std::string uuid;
    int capability = 0; ///< 75 for compute capability 7.5.
    int multiprocessors = 0;
    size_t memory = 0;
};

/// What a CUDA runtime says of the machine. Versions are as CUDA writes them: 12090 for 12.9.
struct RuntimeFacts {
    int driverVersion = 0; ///< The newest CUDA that the driver supports, or 0 with no driver.
    int runtimeVersion = 0;
    std::vector<GpuFacts> gpus;
    std::string error;     ///< The name of the error that kept the runtime from listing GPUs, if any.
    std::string errorText; ///< The runtime's words for it.
};

struct GpuOptions {
    int gpu = 0; ///< A place in RuntimeFacts::gpus.
    /// Without the pool, every buffer is an allocation of its own: slow, but what a memory checker needs.
    bool pooled = true;
};

/// kernels/cuda/, linked against one CUDA runtime.
class DeviceModule {
public:
    virtual ~DeviceModule() = default;

    /// Creates no context and does not throw.
    virtual RuntimeFacts probe() const = 0;
    /// Loads NVRTC. Such as "12.9", or empty if it is missing.
    virtual std::string nvrtcVersion() const = 0;
    /// Throws DeviceError.
    virtual std::shared_ptr<Device> open(const GpuOptions& options) const = 0;

    // Only the simulator's module has these. They throw DeviceError.
    /// PTX for compute capability 7.5.
    virtual CompiledKernel compileKernel(const std::string& /*source*/) const {
        throw DeviceError("Only the simulator takes PTX.");
    }
    virtual void interpret(sim::Sandbox& /*sandbox*/) const {
        throw DeviceError("Only the simulator interprets PTX.");
    }
    /// Has `work` drive a device of its own, and adds the first kernels that it launches to `launches`. No
    /// two of that device's buffers share an address.
    virtual void record(const std::function<void(Device&)>& /*work*/,
                        std::vector<sim::RecordedLaunch>& /*launches*/) const {
        throw DeviceError("Only the simulator records launches.");
    }
};

/// The file of the module for `kind`, "cuda" or "sim". It lies beside the running program.
std::filesystem::path modulePath(std::string_view kind);

/// Loads a module on first use and never unloads it. Thread-safe. Throws DeviceError.
const DeviceModule& loadModule(std::string_view kind);

} // namespace millrace

/// The one symbol that a module exports.
extern "C" __attribute__((visibility("default"))) const millrace::DeviceModule* millraceDeviceModule();
