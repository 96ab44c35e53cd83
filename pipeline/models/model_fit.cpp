#include "pipeline/models/model_fit.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

using Sizes = std::span<const int64_t>;
using Dims = std::vector<int32_t>;

/// A dynamic batch is probed with this many rows, which no other axis is likely to have.
constexpr int32_t probedRows = 7;
constexpr int64_t mostInBatch = 65'535;

Dims narrowed(Sizes sizes) {
    Dims dims;
    for (const int64_t size : sizes)
        dims.push_back(static_cast<int32_t>(std::clamp<int64_t>(size, -1, TensorType::mostItems + 1)));
    return dims;
}

int64_t itemsIn(const Dims& dims) {
    return TensorType{Element::UInt8, dims}.items();
}

Dims without(Dims dims, int32_t size) {
    std::erase(dims, size);
    return dims;
}

/// `wanted`, with its free sizes filled in from `row`.
std::optional<Dims> resolve(Dims wanted, const Dims& row) {
    const auto agrees = [](int32_t want, int32_t have) { return want < 0 || want == have; };
    if (std::ranges::equal(wanted, row, agrees))
        return row;
    const Dims given = without(row, 1);
    if (std::ranges::equal(without(wanted, 1), given, agrees)) {
        auto next = given.begin();
        for (int32_t& size : wanted)
            size = size == 1 ? 1 : *next++;
        return wanted;
    }
    const int64_t known = itemsIn(without(wanted, -1));
    const auto free = std::ranges::count(wanted, -1);
    const bool flat = given.size() <= 1 || without(wanted, 1).size() <= 1;
    if (!flat || free > 1 || known == 0 || (free == 0 ? itemsIn(row) != known : itemsIn(row) % known != 0))
        return std::nullopt;
    std::ranges::replace(wanted, -1, static_cast<int32_t>(itemsIn(row) / known));
    return wanted;
}

/// Nothing unless the sizes are all known, and the first is the batch's.
std::optional<ModelCall::Port> portOf(const onnx::Port& output, Sizes sizes, int64_t rows) {
    const bool batched = !sizes.empty() && sizes[0] == rows;
    const TensorType type{output.element, narrowed(sizes.subspan(batched ? 1 : 0))};
    if ((!batched && rows != 1) || !type.fixed())
        return std::nullopt;
    return ModelCall::Port{output.name, output.kind, type, batched};
}

std::optional<ModelCall::Port> declared(const ModelCall& call, const onnx::Port& output) {
    if (!output.dims || output.dims->empty() || output.kind == onnx::Kind::Classes)
        return std::nullopt;
    // Where the batch is fixed, a free first axis may just as well count boxes.
    return portOf(output, *output.dims, call.batch > 0 ? call.batch : -1);
}

void check(const ModelCall::Port& port) {
    const int64_t items = port.type.items();
    const auto refuse = [&](std::string_view why) {
        throw onnx::ModelError(
            fmt::format("The model's output {} is {} for each row, {}. Leave it out of outputs.", port.name,
                        port.type.text(), why));
    };
    if (items == 0)
        refuse("so its size depends on the data");
    if (items > TensorType::mostItems || port.type.dims.size() > TensorHeader::mostAxes)
        refuse("which is more than a column can hold");
    if (port.kind == onnx::Kind::Text && items > 1)
        refuse("but only one text fits in a row");
}

std::vector<onnx::Argument> probe(const ModelCall& call, Model& model,
                                  const std::vector<const onnx::Port*>& outputs,
                                  const std::map<std::string, std::vector<std::string>>& texts,
                                  int32_t rows) {
    std::vector<onnx::Argument> given;
    for (const ModelCall::Port& input : call.inputs) {
        onnx::Argument& argument = given.emplace_back(input.argument(rows));
        for (int32_t row = 0; row < rows && input.kind == onnx::Kind::Text; ++row)
            std::ranges::copy(texts.at(input.name), std::back_inserter(argument.texts));
    }
    std::vector<onnx::Argument> wanted;
    wanted.reserve(outputs.size());
    for (const onnx::Port* output : outputs)
        wanted.push_back({output->name, output->kind, output->element});
    try {
        return model.probe(given, wanted);
    } catch (const onnx::ModelError& error) {
        throw onnx::ModelError(
            fmt::format("To learn the shape of its output the model was given zeros of {}, and "
                        "it refused them. {}",
                        given.front().dims, error.what()));
    }
}

} // namespace

std::optional<int64_t> itemsOfRow(const onnx::Port& input) {
    if (!input.dims)
        return std::nullopt;
    const TensorType row{input.element, narrowed(Sizes(*input.dims).subspan(input.dims->size() > 1 ? 1 : 0))};
    return row.fixed() ? std::optional(row.items()) : std::nullopt;
}

bool fitInput(ModelCall& call, const onnx::Port& input, const Dims& row) {
    const std::vector<int64_t> any(row.size() + 1, -1);
    const Sizes sizes = input.dims ? *input.dims : any;
    for (const bool batched : {true, false}) {
        // Only axes that are just the row's show that a model has none for the batch.
        if (batched ? sizes.empty() : sizes.size() > row.size())
            continue;
        const int64_t batch = !batched ? 1 : sizes[0] < 0 ? call.batch : sizes[0];
        const auto dims = resolve(narrowed(sizes.subspan(batched ? 1 : 0)), row);
        if (!dims || batch > mostInBatch || (call.batch > 0 && batch != call.batch))
            continue;
        call.batch = static_cast<int32_t>(batch);
        call.inputs.push_back({input.name, input.kind, {input.element, *dims}, batched});
        return true;
    }
    return false;
}

std::vector<std::vector<std::string>>
fitOutputs(ModelCall& call, Model& model, const std::vector<const onnx::Port*>& outputs,
           const std::map<std::string, std::vector<std::string>>& texts) {
    const int32_t rows = call.batch > 0 ? call.batch : probedRows;
    std::vector<onnx::Argument> probed;
    if (!std::ranges::all_of(outputs,
                             [&](const onnx::Port* output) { return declared(call, *output).has_value(); }))
        probed = probe(call, model, outputs, texts, rows);
    std::vector<std::vector<std::string>> classes(outputs.size());
    call.outputs.clear();
    for (size_t index = 0; index < outputs.size(); ++index) {
        const onnx::Port& output = *outputs[index];
        const auto port = probed.empty() ? declared(call, output) : portOf(output, probed[index].dims, rows);
        if (!port && call.batch == 0) {
            // It takes any number of rows, but does not keep them apart.
            call.batch = 1;
            return fitOutputs(call, model, outputs, texts);
        }
        if (!port)
            throw onnx::ModelError(
                fmt::format("The model takes {} rows at once, but its output {} is {}, which "
                            "has no place for each. Leave it out of outputs.",
                            rows, output.name, probed[index].dims));
        check(call.outputs.emplace_back(*port));
        if (output.kind == onnx::Kind::Classes)
            classes[index] = probed[index].texts;
    }
    return classes;
}

} // namespace millrace
