#include "kernels/cuda/runtime/context.h"

#include "kernels/cuda/runtime/pool.h"
#include "kernels/cuda/runtime/probe.h"

#include <algorithm>
#include <utility>

namespace millrace::cuda {
namespace {

// A part starts on a cache line, so that a warp's loads from it coalesce.
size_t padded(size_t bytes) {
    constexpr size_t line = 128;
    return (bytes + line - 1) / line * line;
}

} // namespace

Context::Context(const GpuOptions& options, CodeFormat codeFormat)
    : gpu_(std::make_shared<Gpu>(options.gpu)), codeFormat_(codeFormat), uploaded_(*gpu_) {
    const GpuFacts facts = describeGpu(options.gpu);
    capability_ = facts.capability;
    pool_ = std::make_shared<Pool>(gpu_, options.pooled ? std::optional(facts.memory / 4) : std::nullopt);
}

size_t Context::memoryInUse() const {
    return pool_->inUse();
}

Buffer Context::allocateBytes(size_t bytes) const {
    return pool_->allocate(Use::Compute, bytes);
}

void Context::fill(const Buffer& buffer, uint8_t byte) const {
    if (buffer.bytes() > 0)
        check(cudaMemsetAsync(buffer.as<void>(), byte, buffer.bytes(), stream()), "clearing memory");
}

void Context::copy(void* to, const void* from, size_t bytes) const {
    if (bytes > 0)
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "copying memory");
}

std::vector<Buffer> Context::upload(std::span<const std::span<const std::byte>> parts) const {
    std::vector<Buffer> buffers = uploadAhead(parts);
    handOver();
    return buffers;
}

std::vector<Buffer> Context::uploadAhead(std::span<const std::span<const std::byte>> parts) const {
    size_t total = 0;
    for (const auto& part : parts)
        total = padded(total) + part.size();
    const Buffer staging = pool_->allocate(Use::Staging, total);
    const auto block = std::make_shared<Buffer>(pool_->allocate(Use::Upload, total));

    std::vector<Buffer> buffers;
    buffers.reserve(parts.size());
    size_t place = 0;
    for (const auto& part : parts) {
        std::ranges::copy(part, staging.as<std::byte>() + place);
        buffers.emplace_back(std::shared_ptr<void>(block, block->as<std::byte>() + place), part.size());
        place += padded(part.size());
    }
    if (total > 0)
        transfer(block->as<void>(), staging.as<void>(), total, true, gpu_->uploads());
    return buffers;
}

Buffer Context::allocateAhead(size_t bytes) const {
    return pool_->allocate(Use::Upload, bytes);
}

Buffer Context::fetchAhead(const Buffer& buffer) const {
    Buffer pinned = pool_->allocate(Use::Staging, buffer.bytes());
    transfer(pinned.as<void>(), buffer.as<void>(), buffer.bytes(), false, gpu_->uploads());
    return pinned;
}

void Context::handOver() const {
    // A wait refers to the record before it, so one event serves every upload.
    const std::lock_guard lock(uploadMutex_);
    uploaded_.record(gpu_->uploads());
    uploaded_.holdBack(stream());
}

int32_t Context::count(const RowCount& rows) const {
    if (!rows.exact || rows.capacity == 0)
        return rows.capacity;
    if (!rows.fetched)
        return read(rows.exact.as<int32_t>());
    wait();
    return *rows.fetched.as<int32_t>();
}

Buffer Context::fetch(const void* from, size_t bytes) const {
    Buffer pinned = allocateForFetch(bytes);
    fetchInto(pinned, from);
    return pinned;
}

Buffer Context::allocateForFetch(size_t bytes) const {
    return pool_->allocate(Use::Fetch, bytes);
}

void Context::fetchInto(const Buffer& pinned, const void* from) const {
    if (pinned.bytes() > 0)
        transfer(pinned.as<void>(), from, pinned.bytes(), false, stream());
}

void Context::transfer(void* to, const void* from, size_t bytes, bool toDevice, cudaStream_t queue) const {
    constexpr size_t mostNoted = 4'096;
    const auto mark = [&]() -> Marker {
        auto event = std::make_shared<Event>(*gpu_, cudaEventDefault);
        event->record(queue);
        return event;
    };
    const Marker began = notesTransfers_ ? mark() : nullptr;
    check(cudaMemcpyAsync(to, from, bytes, toDevice ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, queue),
          toDevice ? "copying to the device" : "copying from the device");
    if (!began)
        return;
    const Marker ended = mark();
    const std::lock_guard lock(transfersMutex_);
    if (transfers_.size() < mostNoted)
        transfers_.push_back({toDevice, bytes, began, ended});
}

std::vector<Transfer> Context::takeTransfers(bool goOn) const {
    notesTransfers_ = goOn;
    const std::lock_guard lock(transfersMutex_);
    return std::exchange(transfers_, {});
}

void Context::wait() const {
    check(cudaStreamSynchronize(stream()), "running its queued work");
}

} // namespace millrace::cuda
