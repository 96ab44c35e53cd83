#include "kernels/libraries/cudnn/descriptors.h"

namespace millrace::cudnn {
namespace {

// Each call writes `alpha * result + beta * what was there`. For float32 data these are floats on the host.
constexpr float one = 1;
constexpr float zero = 0;

class GpuLayers final : public Layers {
public:
    explicit GpuLayers(TensorUnit& unit)
        : unit_(unit), handle_(create(CUDNN(cudnnCreate), CUDNN(cudnnDestroy), "starting")) {
        check(CUDNN(cudnnSetStream)(handle_.get(), static_cast<cudaStream_t>(unit.gpu()->stream)),
              "choosing its stream");
    }

    Dense convolve(const Dense& input, const Convolution& layer) override {
        // The one algorithm that takes every size, stride and grouping of float32.
        constexpr auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
        Dense output = allocate(layer.result(input.type), input.rows);
        const auto x = tensorOf(input.type, input.rows);
        const auto y = tensorOf(output.type, output.rows);
        const auto filters = filtersOf(input.type, layer);
        const auto convolution = descriptorOf(layer);
        size_t bytes = 0;
        check(CUDNN(cudnnGetConvolutionForwardWorkspaceSize)(handle_.get(), x.get(), filters.get(),
                                                             convolution.get(), y.get(), algorithm, &bytes),
              "sizing a convolution");
        const Buffer workspace = unit_.allocate(bytes);
        const Buffer weights = unit_.writeAll(layer.weights);
        check(CUDNN(cudnnConvolutionForward)(handle_.get(), &one, x.get(), input.values.as<void>(),
                                             filters.get(), weights.as<void>(), convolution.get(), algorithm,
                                             workspace.as<void>(), bytes, &zero, y.get(),
                                             output.values.as<void>()),
              "convolving");
        if (layer.bias == 0)
            return output;
        // An axis of size 1 is repeated along that of the result.
        const Buffer biases = unit_.writeAll(std::vector(layer.filters, layer.bias));
        check(CUDNN(cudnnAddTensor)(handle_.get(), &one,
                                    tensorOf({Element::Float32, {layer.filters, 1, 1}}, 1).get(),
                                    biases.as<void>(), &one, y.get(), output.values.as<void>()),
              "adding a bias");
        return output;
    }

    Dense activate(const Dense& input, Activation function) override {
        Dense output = allocate(input.type, input.rows);
        const auto both = tensorOf(input.type, input.rows);
        check(CUDNN(cudnnActivationForward)(handle_.get(), descriptorOf(function).get(), &one, both.get(),
                                            input.values.as<void>(), &zero, both.get(),
                                            output.values.as<void>()),
              "activating");
        return output;
    }

    Dense pool(const Dense& input, const Pooling& layer) override {
        Dense output = allocate(layer.result(input.type), input.rows);
        check(CUDNN(cudnnPoolingForward)(handle_.get(), descriptorOf(layer).get(), &one,
                                         tensorOf(input.type, input.rows).get(), input.values.as<void>(),
                                         &zero, tensorOf(output.type, output.rows).get(),
                                         output.values.as<void>()),
              "pooling");
        return output;
    }

private:
    Dense allocate(const TensorType& type, int32_t rows) {
        return {type, rows, unit_.allocate(rows * type.bytes())};
    }

    TensorUnit& unit_;
    Owned<cudnnHandle_t> handle_;
};

} // namespace

std::unique_ptr<Layers> openLayers(TensorUnit& unit) {
    return std::make_unique<GpuLayers>(unit);
}

} // namespace millrace::cudnn
