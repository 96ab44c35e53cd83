#pragma once

#include "kernels/cuda/runtime/context.h"
#include "kernels/libraries/cublas.h"
#include "kernels/libraries/cudnn.h"

namespace millrace::cuda {

/// Its own kernels are in tensor_kernels.cu.
class Tensors : public TensorUnit {
public:
    explicit Tensors(const Context& context) : context_(context) {}

    Buffer allocate(size_t bytes) override { return enter().allocate(bytes); }
    void copy(void* to, const void* from, size_t bytes) override { enter().copy(to, from, bytes); }
    Buffer write(std::span<const std::byte> bytes) override { return enter().upload({&bytes, 1}).front(); }
    Buffer read(const Buffer& buffer) override;
    void wait() override { enter().wait(); }
    void forEach(int32_t rows, int32_t items, const TensorStep& step) override;
    Buffer pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) override;

    Dense convolve(const Dense& input, const Convolution& layer) override {
        return layers().convolve(input, layer);
    }
    Dense activate(const Dense& input, Activation function) override {
        return layers().activate(input, function);
    }
    Dense pool(const Dense& input, const Pooling& layer) override { return layers().pool(input, layer); }
    Buffer multiply(const Gemm& product) override;
    bool hasLayers() const override { return !cudnn::version().empty(); }
    bool hasMultiply() const override { return !cublas::version().empty(); }
    std::optional<NativeGpu> gpu() override;

private:
    const Context& enter() const;
    cudnn::Layers& layers();

    const Context& context_;
    std::unique_ptr<cudnn::Layers> layers_;
    std::optional<cublas::Multiplier> multiplier_;
};

} // namespace millrace::cuda
