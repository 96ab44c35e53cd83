#pragma once

#include "kernels/tensors/layers.h"
#include "kernels/tensors/steps/candidates.h"
#include "kernels/tensors/steps/learning.h"
#include "kernels/tensors/steps/packing.h"

#include <optional>
#include <span>
#include <variant>

namespace millrace {

/// Work on one item of one row, which is the same code on every device.
using TensorStep =
    std::variant<steps::Pack, steps::Unpack, steps::TakeItem, steps::Prepare, steps::ClassCandidate,
                 steps::ClassColumns, steps::BoxCandidate, steps::BoxColumns, steps::Measure,
                 steps::Standardise, steps::Squash, steps::Logistic, steps::Blame, steps::Descend>;

/// What a library needs to queue work on a real GPU.
struct NativeGpu {
    int index = 0;
    void* stream = nullptr;
    std::shared_ptr<void> owner; ///< Keeps the stream alive.
};

/// The part of a Device that models are built from. Its operations enqueue work and throw as the device's do.
/// None is given an empty block. operations.h has what stages call.
class TensorUnit {
public:
    virtual ~TensorUnit() = default;

    /// Uninitialised. Unlike a column's, it may be written again and again.
    virtual Buffer allocate(size_t bytes) = 0;
    virtual void copy(void* to, const void* from, size_t bytes) = 0;
    /// From the host.
    virtual Buffer write(std::span<const std::byte> bytes) = 0;
    /// To the host. Waits.
    virtual Buffer read(const Buffer& buffer) = 0;
    virtual void wait() {}

    /// In any order, or all at once.
    virtual void forEach(int32_t rows, int32_t items, const TensorStep& step) = 0;
    /// Gives `rule.most` Candidates for each of `rows`, which have `count` each and are spoiled. Those that
    /// are left over have no class.
    virtual Buffer pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) = 0;

    // By cuDNN and cuBLAS on a GPU. Where one is missing, these throw an error that says what to install.
    virtual Dense convolve(const Dense& input, const Convolution& layer) = 0;
    virtual Dense activate(const Dense& input, Activation function) = 0;
    virtual Dense pool(const Dense& input, const Pooling& layer) = 0;
    virtual Buffer multiply(const Gemm& product) = 0;
    virtual bool hasLayers() const { return true; }
    virtual bool hasMultiply() const { return true; }

    /// Nothing unless buffers are the memory of a real GPU.
    virtual std::optional<NativeGpu> gpu() { return std::nullopt; }

    template <class T>
    Buffer writeAll(const std::vector<T>& items) {
        return write(std::as_bytes(std::span(items)));
    }
};

} // namespace millrace
