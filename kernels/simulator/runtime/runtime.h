#pragma once

#include "kernels/simulator/runtime/module.h"
#include "kernels/simulator/runtime/streams.h"

#include <cuda_runtime_api.h>

#include <mutex>
#include <unordered_map>

namespace millrace::sim {

/// Ends a runtime call with an error that leaves the device usable.
struct CallError {
    cudaError_t code;
    /// If there is one, it is kept as a Finding.
    std::string detail;
    Problem problem = Problem::BadCall;
};

struct Event {
    Mark mark;
    bool timed = true;
    bool recorded = false;
};

struct DeviceVariable {
    std::shared_ptr<Module> module;
    std::string name;
};

/// All that the CUDA calls share. They hold `mutex`, and queued work runs on whichever thread waits for it.
class Runtime final : public Control {
public:
    /// Never destroyed: programs make CUDA calls from the destructors of their own globals.
    static Runtime& instance();

    Settings settings() override;
    void configure(const Settings& settings) override;
    void clearFault() override;
    std::vector<Finding> takeFindings() override;
    std::vector<LaunchReport> takeLaunches() override;
    std::vector<KernelUse> kernels() override;
    HostCalls hostCalls() override;

    /// Each of these throws a CallError for a handle that it does not know.
    Stream& stream(cudaStream_t handle);
    Event& event(cudaEvent_t handle);
    Kernel& kernel(const void* handle);

    std::shared_ptr<Stream> makeStream(bool blocking);
    /// A Fault that `work` throws breaks the device, and later work is dropped.
    void enqueue(cudaStream_t handle, std::function<void()> work, const Mark& after = {});
    /// Both throw the device's fault, if it has one by then.
    void wait(const Mark& mark);
    void waitForAll();

    const Program& program(Kernel& kernel);
    unsigned multiprocessors() const;
    void record(const Finding& finding);
    /// Makes `code` the calling thread's last error, and returns it.
    cudaError_t fail(const CallError& error);
    void throwIfBroken() const;

    std::recursive_mutex mutex;
    Settings current;
    Random random{0};
    Memory memory;
    std::size_t stackBytes = 1024;

    std::unordered_map<const void*, std::shared_ptr<Module>> modules;
    /// By host stub, or by a handle that cudaLibraryGetKernel gave out.
    std::unordered_map<const void*, std::shared_ptr<Kernel>> kernelsByHandle;
    std::unordered_map<const void*, DeviceVariable> variables;
    std::unordered_map<const void*, std::shared_ptr<Stream>> streamsByHandle;
    std::unordered_map<const void*, std::unique_ptr<Event>> events;
    /// In order of creation, the legacy default stream first. A destroyed stream stays until its work is
    /// done.
    std::vector<std::shared_ptr<Stream>> streams;

    std::uint64_t kernelsRun = 0;
    HostCalls calls;
    bool askedForTime = false;
    cudaError_t fault = cudaSuccess;
    /// The latest text for each error that came with a finding. Older texts stay valid in `errorTexts`.
    std::map<cudaError_t, const std::string*> explained;
    std::set<std::string> errorTexts;
    std::deque<LaunchReport> launches;
    /// Told of each finding and counted launch as it happens.
    std::function<void(const Finding&)> onFinding;
    std::function<void(const LaunchReport&)> onLaunch;

private:
    Runtime();
    void drain();
    void forgetFinishedStreams();
    void breakDevice(const Fault& reason);
    void explain(cudaError_t code, const std::string& detail);
    bool defers(std::uint64_t streamNumber) const;

    std::deque<Finding> findings_;
    std::uint64_t streamsMade_ = 0;
    std::uint64_t stepsRun_ = 0;
};

/// `settings`, with whatever the MILLRACE_SIM_* variables change.
Settings settingsFromEnvironment(Settings settings);
cudaError_t& lastError();
/// NVIDIA's wording, which programs print and compare.
const char* plainErrorText(cudaError_t code);

enum class WhenBroken : std::uint8_t { Fail, Proceed };

/// The frame of every CUDA call: takes the lock, and turns what `body` throws into an error code.
cudaError_t call(const std::function<void(Runtime&)>& body, WhenBroken whenBroken = WhenBroken::Fail);

/// The place for a call's result, which must not be null.
template <class T>
T& out(T* pointer) {
    if (!pointer)
        throw CallError{cudaErrorInvalidValue};
    return *pointer;
}

/// Counts one call towards an injected failure, and says whether this is the one.
inline bool countDown(std::uint64_t& left) {
    if (left == 0)
        return false;
    return --left == 0;
}

inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

} // namespace millrace::sim
