#include "pipeline/stages/tensor/layer_plan.h"

namespace millrace::stages {
namespace {

/// In the order of Activation.
TextList functionNames() {
    return {"relu", "relu6", "elu", "sigmoid", "tanh"};
}

class ActivatePlan final : public LayerPlan {
public:
    explicit ActivatePlan(Planning& planning)
        : LayerPlan(planning, false),
          function_(plannedChoice<Activation>(planning, "function", functionNames())) {
        give(planning, {Element::Float32, taken().type.dims}, taken().labels);
    }

private:
    Dense apply(TensorUnit& unit, const Dense& input) const override {
        return unit.activate(input, function_);
    }

    Activation function_;
};

} // namespace

StageType activate() {
    return {
        .name = "activate",
        .title = "Activate",
        .category = Category::Model,
        .rank = 7,
        .summary = "Puts every number of a tensor through a function, such as ReLU.",
        .help = "Without one between them, two convolutions can do no more than one. On a GPU this is cuDNN.",
        .params = layerParams(
            {{.name = "function",
              .label = "Function",
              .kind = ParamKind::Choice,
              .help = "relu turns what is negative into 0, and relu6 also stops at 6. elu bends what "
                      "is negative towards -1. sigmoid squeezes everything between 0 and 1, and tanh "
                      "between -1 and 1.",
              .fallback = "relu",
              .choices = functionNames()}}),
        .example = {{"function", "relu"}},
        .describe = [](const StageSpec& spec) { return textOr(spec, "function", "relu"); },
        .plan = planOnceRead<ActivatePlan>,
    };
}

} // namespace millrace::stages
