#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

namespace millrace::cuda {

/// One GPU's two streams and its first error. Thread-safe. Whatever holds memory or an event shares it,
/// so it may outlive the device.
class Gpu {
public:
    explicit Gpu(int index);
    ~Gpu();

    int index() const { return index_; }
    /// The stages' kernels run here, so memory that kernels have used can be handed to later ones at once.
    cudaStream_t compute() const { return compute_.get(); }
    /// Copies to the device and decoding, which overlap the kernels that are already queued.
    cudaStream_t uploads() const { return uploads_.get(); }

    /// Makes this the calling thread's GPU. Throws the first error, if there has been one.
    void enter();

    /// Throws unless `status` is success. Lack of memory is OutOfDeviceMemory and is forgotten. Anything
    /// else may have destroyed the context, so it is kept and thrown from then on: later errors only echo it.
    /// `doing` completes "The GPU failed while ...".
    void check(cudaError_t status, const char* doing);

    /// As check(), but lack of memory is fatal too: it may strike between two kernels that belong together.
    void checkLaunch();

    /// As check(), for destructors: the next operation throws.
    void note(cudaError_t status, const char* doing) noexcept;
    /// As enter(), for destructors.
    void enterQuietly() noexcept { note(cudaSetDevice(index_), "being selected"); }

private:
    struct StreamDeleter {
        void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    };
    using Stream = std::unique_ptr<CUstream_st, StreamDeleter>;

    Stream makeStream();
    [[noreturn]] void throwFirstError();

    int index_;
    std::atomic<bool> failed_ = false;
    std::mutex mutex_;
    std::string firstError_;
    Stream compute_;
    Stream uploads_;
};

/// A point in a stream. One that was never recorded has been reached.
class Event {
public:
    explicit Event(Gpu& gpu, unsigned flags = cudaEventDisableTiming);

    cudaEvent_t handle() const { return event_.get(); }
    void record(cudaStream_t stream);
    bool reached() const;
    void wait() const;
    /// Work that is given to `stream` from now on starts after the latest record().
    void holdBack(cudaStream_t stream) const;

private:
    struct Deleter {
        void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
    };

    Gpu* gpu_;
    std::unique_ptr<CUevent_st, Deleter> event_;
};

} // namespace millrace::cuda
