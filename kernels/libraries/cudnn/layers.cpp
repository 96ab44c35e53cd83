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
        return inParts(input, layer.result(input.type),
                       [&](const Dense& from, const Dense& to) { convolve(from, layer, to); });
    }

    Dense activate(const Dense& input, Activation function) override {
        return inParts(input, input.type, [&](const Dense& from, const Dense& to) {
            const auto both = tensorOf(from.type, from.rows);
            check(CUDNN(cudnnActivationForward)(handle_.get(), descriptorOf(function).get(), &one, both.get(),
                                                from.values.as<void>(), &zero, both.get(),
                                                to.values.as<void>()),
                  "activating");
        });
    }

    Dense pool(const Dense& input, const Pooling& layer) override {
        return inParts(input, layer.result(input.type), [&](const Dense& from, const Dense& to) {
            check(CUDNN(cudnnPoolingForward)(handle_.get(), descriptorOf(layer).get(), &one,
                                             tensorOf(from.type, from.rows).get(), from.values.as<void>(),
                                             &zero, tensorOf(to.type, to.rows).get(), to.values.as<void>()),
                  "pooling");
        });
    }

private:
    /// Pooling refuses 65,536 rows.
    template <class Call>
    Dense inParts(const Dense& input, const TensorType& type, Call call) {
        constexpr int32_t most = 32'768;
        Dense output{type, input.rows, unit_.allocate(input.rows * type.bytes())};
        for (int32_t first = 0; first < input.rows; first += most) {
            const auto part = [first](const Dense& all) {
                const int32_t rows = std::min(all.rows - first, int32_t{most});
                const std::shared_ptr<void> unowned(std::shared_ptr<void>(),
                                                    all.values.as<char>() + first * all.type.bytes());
                return Dense{all.type, rows, {unowned, rows * all.type.bytes()}};
            };
            call(part(input), part(output));
        }
        return output;
    }

    void convolve(const Dense& input, const Convolution& layer, const Dense& output) {
        // The one algorithm that takes every size, stride and grouping of float32.
        constexpr auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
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
            return;
        // An axis of size 1 is repeated along that of the result.
        const Buffer biases = unit_.writeAll(std::vector(layer.filters, layer.bias));
        check(CUDNN(cudnnAddTensor)(handle_.get(), &one,
                                    tensorOf({Element::Float32, {layer.filters, 1, 1}}, 1).get(),
                                    biases.as<void>(), &one, y.get(), output.values.as<void>()),
              "adding a bias");
    }

    TensorUnit& unit_;
    Owned<cudnnHandle_t> handle_;
};

} // namespace

std::unique_ptr<Layers> openLayers(TensorUnit& unit) {
    return std::make_unique<GpuLayers>(unit);
}

} // namespace millrace::cudnn
