#pragma once

#include "kernels/tensors/dense.h"

// The layers of a network. The first three take and give float32 [channels, height, width].

namespace millrace {

/// Slides the filters as they are written, as CNNs do: a cross-correlation. Zeros pad the edges.
struct Convolution {
    int32_t filters = 1;
    int32_t height = 1; ///< Of a filter.
    int32_t width = 1;
    /// The channels and the filters are split into this many groups, and a filter sees only its own.
    int32_t groups = 1;
    int32_t stride = 1;
    int32_t padHeight = 0;
    int32_t padWidth = 0;
    std::vector<float> weights; ///< [filters, channels / groups, height, width].
    float bias = 0;

    /// The padded input is no smaller than a filter.
    TensorType result(const TensorType& input) const {
        return {Element::Float32,
                {filters, (input.dims[1] + 2 * padHeight - height) / stride + 1,
                 (input.dims[2] + 2 * padWidth - width) / stride + 1}};
    }
};

enum class Activation : uint8_t { Relu, Relu6, Elu, Sigmoid, Tanh };

/// Takes only whole windows.
struct Pooling {
    bool average = false; ///< In place of the greatest.
    int32_t size = 2;
    int32_t stride = 2;

    /// The input is no smaller than a window.
    TensorType result(const TensorType& input) const {
        return {Element::Float32,
                {input.dims[0], (input.dims[1] - size) / stride + 1, (input.dims[2] - size) / stride + 1}};
    }
};

/// A product of float64 matrices as BLAS takes it, column by column: C (m by n) = op(A) (m by k) B (k by n),
/// where B may be transposed.
struct Gemm {
    int32_t m = 0;
    int32_t n = 0;
    int32_t k = 0;
    Buffer a;
    Buffer b;
    bool transposesB = false;

    int32_t leadOfA() const { return m; }
    int32_t leadOfB() const { return transposesB ? n : k; }
    int32_t leadOfC() const { return m; }
    size_t resultBytes() const { return sizeof(double) * m * n; }
};

} // namespace millrace
