#include "pipeline/stages/tensor/model_ports.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

namespace millrace {
namespace {

using onnx::Kind;

struct Request {
    const onnx::Port* port = nullptr;
    std::optional<int64_t> item{};
    std::string name{};
};

std::string unquoted(const std::string& name) {
    return name.size() > 1 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2)
                                                                           : name;
}

/// `NAME`, or `NAME[ITEM]`, and then perhaps `as COLUMN`. A model's names may have any character.
Request parseRequest(const Planning& planning, const onnx::Session& model, const std::string& entry) {
    static const RE2 form(R"((?is)\s*(.*?)(?:\[(\d{1,9})\])?(?:\s+as\s+(.+?))?\s*)");
    std::string output;
    std::string item;
    Request request;
    RE2::FullMatch(entry, form, &output, &item, &request.name);
    output = unquoted(output);
    const auto port = std::ranges::find(model.outputs, output, &onnx::Port::name);
    if (port == model.outputs.end()) {
        TextList names;
        std::ranges::transform(model.outputs, std::back_inserter(names), &onnx::Port::name);
        planning.fail("outputs", fmt::format("The model has no output {}.{} It has {}.", output,
                                             didYouMean(output, names), fmt::join(names, ", ")));
    }
    if (port->kind == Kind::Other)
        planning.fail("outputs", fmt::format("The model's output {} is {}, which no column can hold.", output,
                                             port->text));
    request.port = &*port;
    request.item = item.empty() ? std::nullopt : std::optional(std::stoll(item));
    request.name = !request.name.empty() ? unquoted(request.name)
                   : item.empty()        ? output
                                         : output + "_" + item;
    return request;
}

std::vector<Request> requestsOf(const Planning& planning, const onnx::Session& model) {
    std::vector<Request> requests;
    for (const std::string& entry : planning.list("outputs"))
        requests.push_back(parseRequest(planning, model, entry));
    for (const onnx::Port& port : model.outputs)
        if (!planning.has("outputs") && port.kind != Kind::Other)
            requests.push_back({&port, std::nullopt, port.name});
    if (requests.empty())
        planning.fail("model", "The model has no output that a column can hold.");
    return requests;
}

/// The one number of a regression, or the chance of the second of two classes.
void proposeScore(Planning& planning, const ModelCall& call) {
    for (const ModelCall::Port& port : call.outputs)
        if (port.kind != Kind::Text && !isWhole(port.type.element) && port.type.items() <= 2)
            return planning.propose(
                "outputs", TextList{port.name + (port.type.items() == 2 ? "[1]" : "") + " as score"});
}

} // namespace

std::vector<ModelColumn> mapOutputs(Planning& planning, Model& model, ModelCall& call,
                                    std::span<const Features> inputs) {
    const std::vector<Request> requests = requestsOf(planning, *model.onHost());
    std::vector<const onnx::Port*> ports;
    for (const Request& request : requests)
        if (std::ranges::count(ports, request.port) == 0)
            ports.push_back(request.port);
    std::map<std::string, TextList> texts;
    for (size_t index = 0; index < inputs.size(); ++index)
        texts[call.inputs[index].name] = inputs[index].examples(planning.input());
    std::vector<TextList> classes;
    try {
        classes = fitOutputs(call, model, ports, texts);
    } catch (const onnx::ModelError& error) {
        failOnceRead(planning, "outputs", error.what());
    }
    proposeScore(planning, call);

    std::vector<ModelColumn> columns;
    for (const auto& [port, item, name] : requests) {
        const auto output = static_cast<size_t>(std::ranges::find(ports, port) - ports.begin());
        const TensorType& type = call.outputs[output].type;
        if (item && *item >= type.items())
            planning.fail(
                "outputs",
                fmt::format("There is no {0}[{1}]: {0} has {2} value{3} for each row, counted from 0.",
                            port->name, *item, type.items(), type.items() == 1 ? "" : "s"));
        if (std::ranges::any_of(
                columns, [&name = name](const ModelColumn& other) { return other.field.name == name; }))
            planning.fail("outputs", fmt::format("Two outputs are both called {}.", name));
        const bool single = item || type.items() == 1;
        columns.push_back(
            {output,
             single ? std::optional(item.value_or(0)) : std::nullopt,
             {name, port->kind == Kind::Text ? Type::String
                    : single                 ? itemType(type.element)
                                             : Type::Tensor},
             classes[output].empty() ? nullptr : std::make_shared<const TextList>(classes[output])});
    }
    return columns;
}

} // namespace millrace
