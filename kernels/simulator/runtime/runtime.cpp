#include "kernels/simulator/runtime/runtime.h"

#include <algorithm>
#include <utility>

namespace millrace::sim {
namespace {

constexpr std::size_t keptFindings = 1024;

cudaError_t codeOf(Problem problem) {
    switch (problem) {
    case Problem::OutOfBounds:
    case Problem::Freed: return cudaErrorIllegalAddress;
    case Problem::Misaligned: return cudaErrorMisalignedAddress;
    case Problem::Endless: return cudaErrorLaunchTimeout;
    case Problem::Assertion: return cudaErrorAssert;
    case Problem::Unsupported: return cudaErrorNotSupported;
    default: return cudaErrorLaunchFailure;
    }
}

template <class T>
std::vector<T> takeAll(std::deque<T>& items) {
    std::vector<T> taken(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    items.clear();
    return taken;
}

} // namespace

Runtime& Runtime::instance() {
    static Runtime& runtime = *new Runtime;
    return runtime;
}

Runtime::Runtime() : current(settingsFromEnvironment({})), random(current.seed) {
    makeStream(true);
}

Settings Runtime::settings() {
    const std::scoped_lock lock(mutex);
    return current;
}

void Runtime::configure(const Settings& settings) {
    const std::scoped_lock lock(mutex);
    drain();
    current = settings;
    random = Random(settings.seed);
    streamsMade_ = 0;
    forgetFinishedStreams();
    for (const auto& stream : streams)
        stream->deferred = defers(streamsMade_++);
}

void Runtime::clearFault() {
    const std::scoped_lock lock(mutex);
    if (fault != cudaSuccess)
        drain();
    fault = lastError() = cudaSuccess;
    explained.clear();
}

std::vector<Finding> Runtime::takeFindings() {
    const std::scoped_lock lock(mutex);
    return takeAll(findings_);
}

std::vector<LaunchReport> Runtime::takeLaunches() {
    const std::scoped_lock lock(mutex);
    return takeAll(launches);
}

std::vector<KernelUse> Runtime::kernels() {
    const std::scoped_lock lock(mutex);
    // Several objects may each hold a copy of one template's kernel.
    std::map<std::string, std::uint64_t> byName;
    for (const auto& [handle, kernel] : kernelsByHandle)
        if (kernel->linked)
            byName[demangle(kernel->name)] += kernel->launches;
    std::vector<KernelUse> uses;
    uses.reserve(byName.size());
    for (const auto& [name, count] : byName)
        uses.push_back({name, count});
    return uses;
}

HostCalls Runtime::hostCalls() {
    const std::scoped_lock lock(mutex);
    return calls;
}

Stream& Runtime::stream(cudaStream_t handle) {
    if (!handle || handle == cudaStreamLegacy)
        return *streams.front();
    if (handle == cudaStreamPerThread) {
        thread_local const std::shared_ptr<Stream> own = makeStream(true);
        return *own;
    }
    const auto found = streamsByHandle.find(handle);
    if (found == streamsByHandle.end())
        throw CallError{cudaErrorInvalidResourceHandle, "the stream was destroyed or never created"};
    return *found->second;
}

Event& Runtime::event(cudaEvent_t handle) {
    const auto found = events.find(handle);
    if (found == events.end())
        throw CallError{cudaErrorInvalidResourceHandle, "the event was destroyed or never created"};
    return *found->second;
}

Kernel& Runtime::kernel(const void* handle) {
    const auto found = kernelsByHandle.find(handle);
    if (found == kernelsByHandle.end())
        throw CallError{cudaErrorInvalidDeviceFunction,
                        "the function is not a kernel, or its library was unloaded"};
    return *found->second;
}

bool Runtime::defers(std::uint64_t streamNumber) const {
    return current.seed < 2 ? current.seed == 1 : Random(current.seed << 16 ^ streamNumber).below(2) == 1;
}

void Runtime::forgetFinishedStreams() {
    if (!streams.empty())
        streams.erase(
            std::remove_if(streams.begin() + 1, streams.end(),
                           [](const auto& stream) { return stream.use_count() == 1 && stream->idle(); }),
            streams.end());
}

std::shared_ptr<Stream> Runtime::makeStream(bool blocking) {
    forgetFinishedStreams();
    const auto& stream = streams.emplace_back(std::make_shared<Stream>());
    stream->blocking = blocking;
    stream->deferred = defers(streamsMade_++);
    return stream;
}

void Runtime::enqueue(cudaStream_t handle, std::function<void()> work, const Mark& after) {
    Stream& target = stream(handle);
    std::vector<Mark> earlier;
    if (!after.reached())
        earlier.push_back(after);
    // The legacy default stream and the blocking streams wait for each other.
    const Stream* legacy = streams.front().get();
    for (const auto& other : streams)
        if (other.get() != &target && !other->idle() && other->blocking && target.blocking &&
            (&target == legacy || other.get() == legacy))
            earlier.push_back(other->end());
    target.push(std::move(earlier), [this, work = std::move(work)] {
        stepsRun_ += work ? 1 : 0;
        try {
            if (work && fault == cudaSuccess)
                work();
        } catch (const Fault& reason) {
            breakDevice(reason);
        }
    });
}

void Runtime::wait(const Mark& mark) {
    const std::uint64_t before = stepsRun_;
    mark.reach();
    calls.waits += stepsRun_ > before ? 1 : 0;
    throwIfBroken();
}

void Runtime::drain() {
    // Newest first, so that streams which lack an order between them do not get the order they were filled
    // in.
    const auto all = streams;
    const bool reversed = current.seed == 1 || (current.seed > 1 && random.below(2) == 1);
    for (std::size_t i = 0; i < all.size(); ++i)
        all[reversed ? all.size() - 1 - i : i]->end().reach();
}

void Runtime::waitForAll() {
    const std::uint64_t before = stepsRun_;
    drain();
    calls.waits += stepsRun_ > before ? 1 : 0;
    throwIfBroken();
}

const Program& Runtime::program(Kernel& kernel) {
    if (!kernel.program)
        kernel.program = std::make_shared<Program>(
            decodeKernel(kernel.module->syntax(), kernel.module->symbols(memory, random), kernel.name));
    return *kernel.program;
}

unsigned Runtime::multiprocessors() const {
    return 1 + (current.seed + 1) % 4;
}

void Runtime::record(const Finding& finding) {
    if (findings_.size() == keptFindings)
        findings_.pop_front();
    findings_.push_back(finding);
    if (onFinding)
        onFinding(finding);
}

void Runtime::explain(cudaError_t code, const std::string& detail) {
    explained[code] = &*errorTexts.insert(text(plainErrorText(code), ": ", detail)).first;
}

void Runtime::breakDevice(const Fault& reason) {
    fault = codeOf(reason.problem);
    explain(fault, reason.what());
    record({reason.problem, reason.what()});
}

cudaError_t Runtime::fail(const CallError& error) {
    if (!error.detail.empty()) {
        explain(error.code, error.detail);
        record({error.problem, error.detail});
    } else if (error.code != fault) {
        explained.erase(error.code);
    }
    if (error.code != cudaErrorNotReady)
        lastError() = error.code;
    return error.code;
}

void Runtime::throwIfBroken() const {
    if (fault != cudaSuccess)
        throw CallError{fault};
}

cudaError_t& lastError() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

cudaError_t call(const std::function<void(Runtime&)>& body, WhenBroken whenBroken) {
    Runtime& runtime = Runtime::instance();
    const std::scoped_lock lock(runtime.mutex);
    try {
        if (whenBroken == WhenBroken::Fail)
            runtime.throwIfBroken();
        body(runtime);
        return cudaSuccess;
    } catch (const CallError& error) {
        return runtime.fail(error);
    } catch (const Fault& reason) {
        return runtime.fail({codeOf(reason.problem), reason.what(), reason.problem});
    } catch (const std::bad_alloc&) {
        return runtime.fail({cudaErrorMemoryAllocation, "the host ran out of memory"});
    }
}

} // namespace millrace::sim

millrace::sim::Control* millraceSimulatorControl() {
    return &millrace::sim::Runtime::instance();
}
