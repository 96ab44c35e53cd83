#include "pipeline/models/labels.h"
#include "pipeline/stages/tensor/model_ports.h"

#include <fmt/ranges.h>

namespace millrace {
namespace {

using onnx::Kind;

/// A list in the model's metadata, in any form that labels can have. Empty if it has none of `keys`.
TextList listIn(const onnx::Session& model, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
        const auto found = model.metadata.find(key);
        try {
            if (found != model.metadata.end())
                return parseLabels(found->second);
        } catch (const std::invalid_argument&) {
            continue;
        }
    }
    return {};
}

struct Proposal {
    TextList features;
    bool certain = false; ///< It rests on more than a count of columns, so it needs no word from the user.
};

Proposal proposeFeatures(const Shape& input, const onnx::Session& model) {
    TextList names = listIn(model, {"feature_names"});
    if (names.empty() && std::ranges::all_of(model.inputs, [&](const onnx::Port& port) {
            return input.find(port.name) != nullptr;
        }))
        std::ranges::transform(model.inputs, std::back_inserter(names), &onnx::Port::name);
    if (const auto tensors = knownTensors(input);
        names.empty() && !tensors.empty() && model.inputs.size() == 1)
        names.push_back(tensors[0]->name);
    std::ranges::transform(names, names.begin(), quoteName);
    if (!names.empty() || model.inputs.size() != 1)
        return {names, !names.empty()};

    names = likelyFeatures(input);
    const int64_t items = itemsOfRow(model.inputs[0]).value_or(std::ssize(names));
    const auto other = std::ranges::find(
        input.columns, model.inputs[0].kind == Kind::Text ? Type::String : Type::List, &Field::type);
    if (other != input.columns.end() &&
        (model.inputs[0].kind == Kind::Text || names.empty() || std::ssize(names) != items))
        return {{quoteName(other->name)}};
    names.resize(std::min<int64_t>(std::ssize(names), items));
    return {names};
}

std::string inputsText(const onnx::Session& model) {
    TextList texts;
    for (const onnx::Port& port : model.inputs)
        texts.push_back(fmt::format("{} ({})", port.name, port.text));
    return fmt::format("{}", fmt::join(texts, ", "));
}

/// What Prepare would have to be set to for this input.
std::string adviceFor(const onnx::Port& port, const Features& features) {
    if (features.facts() == nullptr || features.facts()->maker != "prepare" || !port.dims ||
        port.dims->size() < 3)
        return "";
    const auto dims = std::span(*port.dims).last(3);
    const bool last = dims[0] != 1 && dims[0] != 3;
    const int64_t channels = dims[last ? 2 : 0];
    const auto sides = last ? dims.first(2) : dims.last(2);
    if (channels != 1 && channels != 3)
        return "";
    return fmt::format(" Set Prepare to {}{} and layout {}.",
                       sides[0] > 0 && sides[1] > 0 ? fmt::format("width {}, height {}, ", sides[1], sides[0])
                                                    : "",
                       channels == 1 ? "grey" : "rgb or bgr", last ? "nhwc" : "nchw");
}

std::vector<NamedExpr> entriesOf(Planning& planning, const onnx::Session& model) {
    const Proposal proposal = proposeFeatures(planning.input(), model);
    if (!proposal.features.empty())
        planning.propose("features", proposal.features);
    if (planning.has("features"))
        return plannedFeatures(planning);
    if (!proposal.certain)
        failOnceRead(planning, "features",
                     fmt::format("List the columns that go into {}, in the order that the model "
                                 "was trained with.",
                                 inputsText(model)));
    std::vector<NamedExpr> entries;
    planning.at("features", 0, [&] {
        for (const std::string& feature : proposal.features) {
            entries.push_back(parseNamedExpr(feature));
            entries.back().expr.span = {};
            typeOf(entries.back().expr, planning.scope());
        }
    });
    return entries;
}

} // namespace

std::shared_ptr<const TextList> ownLabels(const onnx::Session& model) {
    TextList names = listIn(model, {"names", "labels", "classes"});
    return names.empty() ? nullptr : std::make_shared<const TextList>(std::move(names));
}

std::vector<Features> mapInputs(Planning& planning, const onnx::Session& model, ModelCall& call) {
    if (model.inputs.empty())
        planning.fail("model", "The model has no input.");
    for (const onnx::Port& port : model.inputs)
        if (port.kind != Kind::Numbers && port.kind != Kind::Text)
            planning.fail("model", fmt::format("The model's input {} is {}, which no column can give.",
                                               port.name, port.text));
    std::vector<std::vector<NamedExpr>> byInput(model.inputs.size());
    for (NamedExpr& entry : entriesOf(planning, model)) {
        const auto port = std::ranges::find(model.inputs, entry.name, &onnx::Port::name);
        if (port == model.inputs.end() && model.inputs.size() > 1)
            planning.fail("features",
                          fmt::format("Say which input {} is for, as in: x as {}. The model has {}.",
                                      entry.name, quoteName(model.inputs[0].name), inputsText(model)));
        byInput[model.inputs.size() > 1 ? port - model.inputs.begin() : 0].push_back(std::move(entry));
    }
    std::vector<Features> inputs;
    for (const onnx::Port& port : model.inputs) {
        const std::vector<NamedExpr>& entries = byInput[inputs.size()];
        if (entries.empty())
            planning.fail(
                "features",
                fmt::format("Nothing goes into the model's input {} ({}). Add an entry such as: x as {}.",
                            port.name, port.text, quoteName(port.name)));
        const Features& features =
            inputs.emplace_back(planning, entries, itemsOfRow(port), port.kind == Kind::Text);
        if (features.items() > TensorType::mostItems || !fitInput(call, port, features.dims()))
            failOnceRead(planning, "features",
                         fmt::format("The model's input {} is {}, but {}.{}", port.name, port.text,
                                     features.text(), adviceFor(port, features)));
    }
    return inputs;
}

} // namespace millrace
