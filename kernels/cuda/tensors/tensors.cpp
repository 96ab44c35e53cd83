#include "kernels/cuda/tensors/tensors.h"

namespace millrace::cuda {

const Context& Tensors::enter() const {
    context_.gpu().enter();
    return context_;
}

Buffer Tensors::read(const Buffer& buffer) {
    Buffer fetched = enter().fetch(buffer.as<void>(), buffer.bytes());
    context_.wait();
    return fetched;
}

cudnn::Layers& Tensors::layers() {
    enter();
    if (!layers_)
        layers_ = cudnn::openLayers(*this);
    return *layers_;
}

Buffer Tensors::multiply(const Gemm& product) {
    Buffer result = allocate(product.resultBytes());
    if (!multiplier_)
        multiplier_.emplace(*gpu());
    multiplier_->multiply(product, result.as<double>());
    return result;
}

std::optional<NativeGpu> Tensors::gpu() {
    return NativeGpu{enter().gpu().index(), context_.stream(), context_.sharedGpu()};
}

} // namespace millrace::cuda
