#pragma once

#include "kernels/cpu/memory.h"
#include "kernels/cpu/workers.h"
#include "kernels/tensors/tensor_unit.h"

namespace millrace::cpu {

/// Its layers and products are in layers.cpp.
class Tensors : public TensorUnit {
public:
    Tensors(Memory memory, Workers& workers) : memory_(std::move(memory)), workers_(workers) {}

    Buffer allocate(size_t bytes) override { return memory_.allocate(bytes); }
    void copy(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
    Buffer write(std::span<const std::byte> bytes) override;
    Buffer read(const Buffer& buffer) override { return buffer; }
    void forEach(int32_t rows, int32_t items, const TensorStep& step) override;
    Buffer pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) override;

    Dense convolve(const Dense& input, const Convolution& layer) override;
    Dense activate(const Dense& input, Activation function) override;
    Dense pool(const Dense& input, const Pooling& layer) override;
    Buffer multiply(const Gemm& product) override;

private:
    /// Calls `work` with ranges that make up `count` things, each of which takes about `cost` operations.
    void share(int64_t count, int64_t cost, const std::function<void(int64_t first, int64_t end)>& work);

    Memory memory_;
    Workers& workers_;
};

} // namespace millrace::cpu
