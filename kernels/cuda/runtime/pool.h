#pragma once

#include "kernels/cuda/runtime/gpu.h"
#include "kernels/table.h"

#include <deque>
#include <map>
#include <optional>

namespace millrace::cuda {

/// What a block is for, which decides when it may be used again after it is dropped.
enum class Use : uint8_t {
    Compute, ///< Device memory for the compute stream alone: at once.
    Upload,  ///< Device memory that the upload stream fills: after the kernels that read it.
    Staging, ///< Pinned host memory that the upload stream reads or fills: after that copy.
    Fetch,   ///< Pinned host memory that the compute stream fills: at once, by that stream.
};

/// Keeps dropped blocks by use and size class, so that a steady run allocates nothing. Thread-safe.
class Pool : public std::enable_shared_from_this<Pool> {
public:
    /// At most `spareLimit` bytes lie idle when more are allocated. With no limit nothing is kept and no
    /// size is rounded up, so that a memory checker sees every buffer's true bounds and lifetime.
    Pool(std::shared_ptr<Gpu> gpu, std::optional<size_t> spareLimit);
    ~Pool();

    /// Uninitialised. Never null, even for no bytes. Throws OutOfDeviceMemory.
    Buffer allocate(Use use, size_t bytes);

    /// The device memory of the buffers that are alive.
    size_t inUse() const { return inUse_; }

private:
    struct Block {
        Use use = Use::Compute;
        size_t bytes = 0;
        void* memory = nullptr;
        std::unique_ptr<Event> idle; ///< For the uses that cross streams.
    };
    struct Lease;

    std::optional<Block> takeSpare(Use use, size_t bytes);
    Block create(Use use, size_t bytes);
    void giveBack(Block block) noexcept;
    void freeSpares() noexcept;
    void finishWork() noexcept;
    void free(const Block& block) noexcept;

    std::shared_ptr<Gpu> gpu_;
    std::optional<size_t> spareLimit_;
    std::atomic<size_t> inUse_ = 0;
    std::atomic<size_t> spareBytes_ = 0;
    std::mutex mutex_;
    std::map<std::pair<Use, size_t>, std::deque<Block>> spares_;
};

} // namespace millrace::cuda
