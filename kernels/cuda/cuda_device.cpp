#include "kernels/cuda/cuda_device.h"

#include "kernels/cuda/columns/operations.h"
#include "kernels/cuda/expr/evaluator.h"
#include "kernels/cuda/json/decode.h"
#include "kernels/cuda/keyed/state.h"

namespace millrace::cuda {

CudaDevice::CudaDevice(DeviceInfo info, const GpuOptions& options, CodeFormat codeFormat)
    : info_(std::move(info)), context_(options, codeFormat),
      evaluator_(std::make_unique<Evaluator>(context_)) {
    size_t free = 0;
    size_t total = 0;
    enter().gpu().check(cudaMemGetInfo(&free, &total), "reporting its memory");
    info_.memory = free;
    info_.paysForLaunches = true;
}

// The evaluator unloads its kernels and the libraries free their handles, which must have finished by then.
CudaDevice::~CudaDevice() {
    context_.gpu().enterQuietly();
    context_.gpu().note(cudaStreamSynchronize(context_.stream()), "running its queued work");
}

const Context& CudaDevice::enter() const {
    context_.gpu().enter();
    return context_;
}

Table CudaDevice::upload(HostTable table) {
    return cuda::upload(enter(), table);
}

Table CudaDevice::decodeJson(const json::Job& job) {
    return cuda::decodeJson(enter(), job);
}

std::unique_ptr<json::QueuedScan> CudaDevice::queueScan(const json::Job& job) {
    return cuda::queueScan(enter(), job);
}

HostTable CudaDevice::download(const Table& table) {
    return cuda::download(enter(), table);
}

int32_t CudaDevice::count(const RowCount& rows) {
    return enter().count(rows);
}

Marker CudaDevice::mark() {
    auto event = std::make_shared<Event>(enter().gpu(), cudaEventDefault);
    event->record(context_.stream());
    return event;
}

double CudaDevice::secondsBetween(const Marker& from, const Marker& to) {
    const auto& start = *static_cast<const Event*>(from.get());
    const auto& end = *static_cast<const Event*>(to.get());
    enter();
    start.wait();
    end.wait();
    float milliseconds = 0;
    context_.check(cudaEventElapsedTime(&milliseconds, start.handle(), end.handle()), "timing its work");
    return milliseconds / 1000.0;
}

std::vector<Column> CudaDevice::evaluate(const Program& program, const Table& input) {
    enter();
    return evaluator_->evaluate(program, input);
}

Table CudaDevice::filter(const Table& table, const Column& keep) {
    return cuda::filter(enter(), table, keep);
}

Table CudaDevice::repeat(const Table& table, int32_t times) {
    return cuda::repeat(enter(), table, times);
}

Table CudaDevice::gather(const Table& table, const Column& indices, const RowCount& rows) {
    return cuda::gather(enter(), table, indices, rows);
}

Table CudaDevice::concat(std::span<const Table> tables) {
    return cuda::concat(enter(), tables);
}

Table CudaDevice::sort(const Table& table, std::span<const SortKey> keys) {
    return cuda::sort(enter(), table, keys);
}

Column CudaDevice::fourier(const Column& samples, int32_t size, int32_t frames) {
    enter();
    return fourier_.transform(samples, size, frames);
}

void CudaDevice::launch(const std::string& source, const std::string& entry, unsigned blocks,
                        unsigned threads, std::span<void*> arguments) {
    enter();
    const cudaError_t status = cudaLaunchKernel(userKernels_.find(source, entry).function, dim3(blocks),
                                                dim3(threads), arguments.data(), 0, context_.stream());
    if (status == cudaErrorLaunchOutOfResources) {
        // This error leaves the context as it was.
        cudaGetLastError();
        throw std::invalid_argument("The GPU has too few registers for blocks of " + std::to_string(threads) +
                                    " threads. Choose smaller ones.");
    }
    context_.check(status, "launching a kernel");
}

std::unique_ptr<Dictionary> CudaDevice::makeDictionary(std::vector<Field> keys) {
    return cuda::makeDictionary(enter(), std::move(keys));
}

std::unique_ptr<Accumulator> CudaDevice::makeAccumulator(Reduction reduction, Type input) {
    return cuda::makeAccumulator(enter(), reduction, input);
}

std::unique_ptr<EventClock> CudaDevice::makeEventClock() {
    return cuda::makeEventClock(enter());
}

std::unique_ptr<KeyedScan> CudaDevice::makeScan(const ScanRule& rule) {
    return cuda::makeScan(enter(), rule);
}

std::unique_ptr<MovingWindow> CudaDevice::makeMovingWindow(const MovingRule& rule) {
    return cuda::makeMovingWindow(enter(), rule);
}

} // namespace millrace::cuda
