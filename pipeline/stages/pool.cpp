#include "pipeline/stages/tensor/layer_plan.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

class PoolPlan final : public LayerPlan {
public:
    explicit PoolPlan(Planning& planning) : LayerPlan(planning, true) {
        layer_.average = planning.text("function") == "average";
        layer_.size = static_cast<int32_t>(planning.integer("size", 1, 64));
        layer_.stride =
            planning.has("stride") ? static_cast<int32_t>(planning.integer("stride", 1, 64)) : layer_.size;
        if (const std::vector<int32_t>& dims = taken().type.dims; std::min(dims[1], dims[2]) < layer_.size)
            planning.fail("size", fmt::format("A window of {0} by {0} does not fit into maps of {1} by {2}.",
                                              layer_.size, dims[2], dims[1]));
        give(planning, layer_.result(taken().type), taken().labels);
    }

private:
    Dense apply(TensorUnit& unit, const Dense& input) const override { return unit.pool(input, layer_); }

    Pooling layer_;
};

} // namespace

StageType pool() {
    return {
        .name = "pool",
        .title = "Pool",
        .category = Category::Model,
        .rank = 8,
        .summary = "Shrinks each map by keeping one number for each small window.",
        .help = "What is left over at the right and at the bottom is dropped. On a GPU this is cuDNN.",
        .params = layerParams({
            {.name = "function",
             .label = "Keep",
             .kind = ParamKind::Choice,
             .help = "The greatest number in the window, or the mean.",
             .fallback = "max",
             .choices = {"max", "average"}},
            {.name = "size",
             .label = "Size",
             .kind = ParamKind::Integer,
             .help = "The side of the window, in pixels.",
             .fallback = "2"},
            {.name = "stride",
             .label = "Stride",
             .kind = ParamKind::Integer,
             .help = "How many pixels it moves at a time.",
             .example = "its size"},
        }),
        .example = {{"function", "max"}, {"size", "2"}},
        .describe =
            [](const StageSpec& spec) {
                return fmt::format("{0} of {1} × {1}", textOr(spec, "function", "max"),
                                   textOr(spec, "size", "2"));
            },
        .plan = planOnceRead<PoolPlan>,
    };
}

} // namespace millrace::stages
