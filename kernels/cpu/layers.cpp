// What cuDNN and cuBLAS do on a GPU.
#include "kernels/cpu/tensors.h"

#include <algorithm>

namespace millrace::cpu {
namespace {

struct Plane {
    float* values;
    int32_t height;
    int32_t width;

    int64_t size() const { return int64_t{height} * width; }
    float* line(int32_t y) const { return values + int64_t{y} * width; }
};

/// The planes of all rows are counted through.
Plane planeOf(const Dense& block, int64_t index) {
    const int32_t height = block.type.dims[1];
    const int32_t width = block.type.dims[2];
    return {block.values.as<float>() + index * height * width, height, width};
}

void addFiltered(const Plane& from, const float* weights, const Convolution& layer, const Plane& to) {
    for (int32_t y = 0; y < to.height; ++y)
        for (int32_t down = 0; down < layer.height; ++down) {
            const int32_t source = y * layer.stride + down - layer.padHeight;
            for (int32_t across = 0; across < layer.width && source >= 0 && source < from.height; ++across) {
                const int32_t shift = across - layer.padWidth;
                const int32_t first = (std::max(-shift, 0) + layer.stride - 1) / layer.stride;
                const int32_t end =
                    std::min(to.width, (from.width - shift + layer.stride - 1) / layer.stride);
                const float weight = weights[down * layer.width + across];
                const float* in = from.line(source);
                float* out = to.line(y);
                for (int32_t x = first; x < end; ++x)
                    out[x] += weight * in[x * layer.stride + shift];
            }
        }
}

float activated(float value, Activation function) {
    switch (function) {
    case Activation::Relu: return value < 0 ? 0 : value;
    case Activation::Relu6: return std::clamp(value, 0.0F, 6.0F);
    case Activation::Elu: return value < 0 ? std::expm1(value) : value;
    case Activation::Sigmoid: return 1 / (1 + std::exp(-value));
    case Activation::Tanh: break;
    }
    return std::tanh(value);
}

float pooled(const Plane& from, int32_t top, int32_t left, const Pooling& layer) {
    double sum = 0;
    float greatest = -INFINITY;
    for (int32_t y = top; y < top + layer.size; ++y)
        for (const float value : std::span(from.line(y) + left, layer.size)) {
            sum += value;
            greatest = value > greatest || std::isnan(value) ? value : greatest;
        }
    return layer.average ? static_cast<float>(sum / layer.size / layer.size) : greatest;
}

} // namespace

Dense Tensors::convolve(const Dense& input, const Convolution& layer) {
    const TensorType type = layer.result(input.type);
    Dense output{type, input.rows, allocate(input.rows * type.bytes())};
    const int32_t channels = input.type.dims[0] / layer.groups;
    const int32_t taps = layer.height * layer.width;
    share(int64_t{input.rows} * layer.filters, planeOf(output, 0).size() * channels * taps,
          [&](int64_t first, int64_t end) {
              for (int64_t index = first; index < end; ++index) {
                  const int64_t filter = index % layer.filters;
                  const int64_t group = filter / (layer.filters / layer.groups);
                  const Plane to = planeOf(output, index);
                  std::fill_n(to.values, to.size(), layer.bias);
                  for (int32_t channel = 0; channel < channels; ++channel)
                      addFiltered(
                          planeOf(input, (index / layer.filters * layer.groups + group) * channels + channel),
                          &layer.weights[(filter * channels + channel) * taps], layer, to);
              }
          });
    return output;
}

Dense Tensors::activate(const Dense& input, Activation function) {
    Dense output{input.type, input.rows, allocate(input.rows * input.type.bytes())};
    share(input.rows * input.type.items(), 2, [&](int64_t first, int64_t end) {
        std::transform(input.values.as<float>() + first, input.values.as<float>() + end,
                       output.values.as<float>() + first,
                       [&](float value) { return activated(value, function); });
    });
    return output;
}

Dense Tensors::pool(const Dense& input, const Pooling& layer) {
    const TensorType type = layer.result(input.type);
    Dense output{type, input.rows, allocate(input.rows * type.bytes())};
    share(int64_t{input.rows} * type.dims[0], planeOf(input, 0).size(), [&](int64_t first, int64_t end) {
        for (int64_t index = first; index < end; ++index) {
            const Plane from = planeOf(input, index);
            const Plane to = planeOf(output, index);
            for (int32_t y = 0; y < to.height; ++y)
                for (int32_t x = 0; x < to.width; ++x)
                    to.line(y)[x] = pooled(from, y * layer.stride, x * layer.stride, layer);
        }
    });
    return output;
}

/// It reads the very arguments that cuBLAS is given, as BLAS defines them.
Buffer Tensors::multiply(const Gemm& product) {
    Buffer result = allocate(product.resultBytes());
    share(product.n, int64_t{product.m} * product.k, [&](int64_t first, int64_t end) {
        for (int64_t column = first; column < end; ++column) {
            double* sums = result.as<double>() + column * product.leadOfC();
            std::fill_n(sums, product.m, 0);
            for (int64_t term = 0; term < product.k; ++term) {
                const double* a = product.a.as<double>() + term * product.leadOfA();
                const double b =
                    product.b.as<double>()[product.transposesB ? column + term * product.leadOfB()
                                                               : term + column * product.leadOfB()];
                for (int32_t row = 0; row < product.m; ++row)
                    sums[row] += a[row] * b;
            }
        }
    });
    return result;
}

} // namespace millrace::cpu
