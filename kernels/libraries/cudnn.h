#pragma once

#include "kernels/tensors/tensor_unit.h"

namespace millrace::cudnn {

/// Such as "9.10.2", or empty if it is missing.
std::string version();

/// What cuDNN makes of the descriptors that Layers gives it. Needs no GPU.
struct Described {
    std::vector<int> input;       ///< The four sizes and the four strides.
    std::vector<int> output;      ///< The four sizes, as cuDNN works them out.
    std::vector<double> settings; ///< What its getters return, in their order.
};

Described describe(const Dense& input, const Convolution& layer);
Described describe(const Dense& input, const Pooling& layer);
Described describe(const Dense& input, Activation function);

/// The layers of a TensorUnit, which gives them memory.
class Layers {
public:
    virtual ~Layers() = default;

    virtual Dense convolve(const Dense& input, const Convolution& layer) = 0;
    virtual Dense activate(const Dense& input, Activation function) = 0;
    virtual Dense pool(const Dense& input, const Pooling& layer) = 0;
};

/// For a unit with a real GPU, which is the calling thread's.
std::unique_ptr<Layers> openLayers(TensorUnit& unit);

} // namespace millrace::cudnn
