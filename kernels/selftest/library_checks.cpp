// The calls to cuDNN, cuBLAS and ONNX Runtime. A GPU without one of them is still good for everything else.
#include "kernels/selftest/checks.h"
#include "kernels/selftest/tensor_inputs.h"
#include "kernels/tensors/learner.h"
#include "kernels/tensors/model_call.h"

namespace millrace::selftest {
namespace {

// Protobuf's wire format, for fields below 16 and values and lengths below 128.
std::string number(int field, int value) {
    return {static_cast<char>(field << 3), static_cast<char>(value)};
}

std::string part(int field, const std::string& bytes) {
    return std::string{static_cast<char>(field << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

/// `y = x * x`, for float32 [batch, 3]. The numbers of the fields are those of onnx.proto.
std::string squaringModel() {
    const std::string type =
        part(2, part(1, number(1, 1) + part(2, part(1, part(2, "batch")) + part(1, number(1, 3)))));
    const std::string node = part(1, "x") + part(1, "x") + part(2, "y") + part(4, "Mul");
    const std::string graph =
        part(1, node) + part(2, "square") + part(11, part(1, "x") + type) + part(12, part(1, "y") + type);
    return number(1, 8) + part(7, graph) + part(8, number(2, 13));
}

} // namespace

void checkLayers(Trial& trial) {
    if (!trial.device().tensors().hasLayers())
        return;
    for (const int32_t rows : {1, 5}) {
        const HostDense maps(trial.inputs, {Element::Float32, {3, 9, 14}}, rows, -8, 8);
        const auto compare = [&](const std::string& about,
                                 const std::function<Dense(TensorUnit&, const Dense&)>& layer) {
            trial.about({rows}, about);
            trial.compare(
                [&](Device& device) {
                    return std::vector{itemsOf(device, layer(device.tensors(), maps.on(device)))};
                },
                1e-4);
        };
        for (Convolution layer : {Convolution{2, 3, 3, 1, 1, 1, 1},
                                  Convolution{6, 3, 5, 3, 2, 0, 2, {}, -0.5F}, Convolution{3, 2, 1, 3, 3}}) {
            const HostColumn weights =
                trial.inputs.reals(layer.filters * 3 / layer.groups * layer.height * layer.width, -1, 1);
            for (int32_t index = 0; index < weights.rows; ++index)
                layer.weights.push_back(static_cast<float>(weights.real(index)));
            compare(std::to_string(layer.filters) + " filters",
                    [&](TensorUnit& unit, const Dense& input) { return unit.convolve(input, layer); });
        }
        for (int function = 0; function <= static_cast<int>(Activation::Tanh); ++function)
            compare("activation " + std::to_string(function), [&](TensorUnit& unit, const Dense& input) {
                return unit.activate(input, static_cast<Activation>(function));
            });
        for (const Pooling& layer : {Pooling{false, 2, 2}, Pooling{true, 3, 2}, Pooling{false, 4, 1}})
            compare("pooling of " + std::to_string(layer.size),
                    [&](TensorUnit& unit, const Dense& input) { return unit.pool(input, layer); });
    }
}

void checkLearner(Trial& trial) {
    if (!trial.device().tensors().hasMultiply())
        return;
    constexpr int32_t rows = 29;
    const HostDense block(trial.inputs, {Element::Float64, {4}}, rows, 0, 1);
    std::vector<uint8_t> labelled(rows);
    for (uint8_t& flag : labelled)
        flag = trial.inputs.chance(80) ? 1 : 0;
    for (const int32_t hidden : {0, 5}) {
        trial.about({rows}, std::to_string(hidden) + " hidden units");
        trial.compare(
            [&](Device& device) {
                Learner learner(device.tensors(), {3, hidden, 7, 0.1});
                const Column first = learner.scoreAndLearn(block.on(device), labelled);
                return std::vector{
                    device.download({{rows}, {first, learner.scoreAndLearn(block.on(device), labelled)}})};
            },
            1e-7);
    }
}

void checkModel(Trial& trial) {
    if (onnx::version().empty())
        return;
    Device& device = trial.device();
    const std::string bytes = squaringModel();
    const auto session =
        onnx::openSession({.bytes = bytes}, onnx::hasCudaProvider() ? device.tensors().gpu() : std::nullopt);
    const HostDense x(trial.inputs, {Element::Float32, {3}}, 7, -2, 2);
    HostTable squares = itemsOf(device, x.on(device));
    for (uint64_t& word : std::span(squares.columns[0].words).subspan(1))
        word = std::bit_cast<uint64_t>(std::pow(std::bit_cast<double>(word), 2));
    for (const int32_t batch : {0, 1, 4}) {
        trial.about({x.rows}, "in batches of " + std::to_string(batch));
        const ModelCall call{
            {{"x", onnx::Kind::Numbers, x.type}}, {{"y", onnx::Kind::Numbers, x.type}}, batch};
        const ModelValue input{x.on(device)};
        trial.expectSame(
            itemsOf(device, callModel(device.tensors(), *session, call, {&input, 1}, x.rows)[0].numbers),
            squares, 1e-6);
    }
}

} // namespace millrace::selftest
