#pragma once

#include "kernels/cuda/runtime/gpu.h"
#include "kernels/transfer_log.h"

#include <span>

namespace millrace {
struct GpuOptions;
}

namespace millrace::cuda {

class Pool;

/// What a runtime wants of code that is compiled while the program runs. A driver cannot translate PTX
/// from a toolkit newer than itself, so a real GPU is given machine code.
enum class CodeFormat : uint8_t { MachineCode, Ptx };

/// What operations need: a stream, memory, copies and error checks. Everything is queued on stream() unless
/// it says otherwise, so a Buffer may be dropped as soon as the work that uses it is queued.
class Context {
public:
    Context(const GpuOptions& options, CodeFormat codeFormat);

    Gpu& gpu() const { return *gpu_; }
    std::shared_ptr<Gpu> sharedGpu() const { return gpu_; }
    cudaStream_t stream() const { return gpu_->compute(); }
    /// 75 for compute capability 7.5.
    int capability() const { return capability_; }
    CodeFormat codeFormat() const { return codeFormat_; }
    size_t memoryInUse() const;

    /// See Gpu::check().
    void check(cudaError_t status, const char* doing) const { gpu_->check(status, doing); }

    /// Uninitialised. Never null, even for no items.
    template <class T = std::byte>
    Buffer allocate(size_t count) const {
        return allocateBytes(count * sizeof(T));
    }
    void fill(const Buffer& buffer, uint8_t byte) const;
    /// Within the device.
    void copy(void* to, const void* from, size_t bytes) const;

    /// Copies all the parts to the device at once, on the upload stream. Later work on stream() sees them,
    /// and the host's bytes may change as soon as this returns. May be called from any thread.
    std::vector<Buffer> upload(std::span<const std::span<const std::byte>> parts) const;
    template <class T>
    Buffer upload(const T* items, size_t count) const {
        const auto bytes = std::as_bytes(std::span(items, count));
        return upload({&bytes, 1}).front();
    }

    // Work on the upload stream, which runs ahead of stream() and beside it. Any thread may do it.
    /// As upload(), but only the upload stream sees the parts until handOver().
    std::vector<Buffer> uploadAhead(std::span<const std::span<const std::byte>> parts) const;
    /// Uninitialised.
    Buffer allocateAhead(size_t bytes) const;
    /// Pinned memory that will hold a copy once the upload stream has come this far.
    Buffer fetchAhead(const Buffer& buffer) const;
    /// Later work on stream() sees what is queued on the upload stream.
    void handOver() const;

    /// Pinned host memory that will hold these bytes of the device once stream() has come this far.
    Buffer fetch(const void* from, size_t bytes) const;
    /// The two halves of fetch(), for a caller that must allocate before it starts.
    Buffer allocateForFetch(size_t bytes) const;
    void fetchInto(const Buffer& pinned, const void* from) const;
    /// Waits for everything on stream().
    void wait() const;
    /// Waits.
    template <class T>
    T read(const T* from) const {
        const Buffer fetched = fetch(from, sizeof(T));
        wait();
        return *fetched.as<T>();
    }
    /// Waits.
    template <class T>
    std::vector<T> read(const T* from, size_t count) const {
        const Buffer fetched = fetch(from, count * sizeof(T));
        wait();
        return {fetched.as<T>(), fetched.as<T>() + count};
    }
    /// Waits, unless the count is exact.
    int32_t count(const RowCount& rows) const;

    /// See TransferLog.
    std::vector<Transfer> takeTransfers(bool goOn) const;

private:
    Buffer allocateBytes(size_t bytes) const;
    /// Between pinned memory and the device.
    void transfer(void* to, const void* from, size_t bytes, bool toDevice, cudaStream_t queue) const;

    std::shared_ptr<Gpu> gpu_;
    std::shared_ptr<Pool> pool_;
    int capability_ = 0;
    CodeFormat codeFormat_;
    mutable std::mutex uploadMutex_;
    mutable Event uploaded_;
    mutable std::atomic<bool> notesTransfers_ = false;
    mutable std::mutex transfersMutex_;
    mutable std::vector<Transfer> transfers_;
};

} // namespace millrace::cuda
