#include "pipeline/stages/tensor/detector_output.h"

#include "pipeline/models/box_layouts.h"

#include <fmt/ranges.h>

namespace millrace {
namespace {

bool isModelOutput(const TensorFacts& facts) {
    return facts.maker == "onnx";
}

/// The column that `param` names, or else every output of a model, the latest first.
std::vector<TensorFacts> candidatesFor(Planning& planning, const std::string& param) {
    if (planning.has(param))
        return {plannedTensor(planning, param, "a tensor of one size",
                              [](const TensorFacts& facts) { return facts.type.fixed(); })};
    std::vector<TensorFacts> all;
    for (const TensorFacts* facts : knownTensors(planning.input()))
        if (isModelOutput(*facts))
            all.push_back(*facts);
    if (all.empty())
        plannedTensor(planning, param, "a detector's output, such as an ONNX model gives", isModelOutput);
    return all;
}

std::optional<DetectorOutput> find(std::span<const TensorFacts> outputs, std::span<const TensorFacts> scores,
                                   BoxLayout layout, bool strictly) {
    for (const TensorFacts& output : outputs) {
        const Framing input = output.framing.value_or(Framing{1, 1});
        if (const auto rule = fitBoxLayout(layout, output.type, nullptr, input, strictly))
            return DetectorOutput{output, std::nullopt, *rule};
        for (const TensorFacts& other : scores)
            if (const auto rule = fitBoxLayout(layout, output.type, &other.type, input, strictly);
                rule && other.name != output.name)
                return DetectorOutput{output, other, *rule};
    }
    return std::nullopt;
}

} // namespace

DetectorOutput plannedDetectorOutput(Planning& planning) {
    const TextList names = boxLayoutNames();
    const bool automatic = planning.text("layout") == "auto";
    const auto asked = plannedChoice<BoxLayout>(planning, "layout", names);
    std::vector<TensorFacts> outputs = candidatesFor(planning, "output");
    // With four classes, only its name tells the boxes from the scores.
    std::ranges::stable_partition(
        outputs, [](const TensorFacts& facts) { return facts.name.find("box") != std::string::npos; });
    const std::vector<TensorFacts> scores = candidatesFor(planning, "scores");
    // The stricter layouts first.
    for (const BoxLayout layout :
         {BoxLayout::Boxes, BoxLayout::YoloX, BoxLayout::Yolo5, BoxLayout::FastestDet, BoxLayout::Yolo8}) {
        const auto found =
            automatic || layout == asked ? find(outputs, scores, layout, automatic) : std::nullopt;
        if (!found)
            continue;
        if (!found->boxes.framing)
            planning.fail("",
                          "Boxes are measured on the model's input, so that must come from a Prepare stage.");
        for (const auto& facts : {std::optional(found->boxes), found->scores})
            if (facts)
                planning.scope()(Expr::column(facts->name));
        return *found;
    }
    TextList given;
    for (const TensorFacts& output : outputs)
        given.push_back(fmt::format("{} is {}", output.name, output.type.text()));
    planning.fail("layout",
                  automatic
                      ? fmt::format("The layout cannot be told from the model's output: {}. Choose one.",
                                    fmt::join(given, ", and "))
                      : fmt::format("{} needs {}, but {}.", planning.text("layout"),
                                    boxLayoutShape(asked, outputs[0].framing.value_or(Framing())),
                                    fmt::join(given, ", and ")));
}

} // namespace millrace
