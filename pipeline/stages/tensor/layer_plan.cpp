#include "pipeline/stages/tensor/layer_plan.h"

#include "pipeline/stages/tensor/present_rows.h"

#include <fmt/format.h>

namespace millrace {

LayerPlan::LayerPlan(Planning& planning, bool needsMaps)
    : taken_(plannedTensor(planning, "tensor",
                           needsMaps ? "a tensor of [channels, height, width], such as Prepare gives"
                                     : "a tensor of one size, such as Prepare gives",
                           [&](const TensorFacts& facts) {
                               const size_t axes = facts.type.dims.size();
                               return facts.type.fixed() && (!needsMaps || axes == 2 || axes == 3);
                           })) {
    if (needsMaps && taken_.channelsLast)
        planning.fail("", fmt::format("{} is {}, with its channels last. Set Prepare's layout to nchw.",
                                      taken_.name, taken_.type.text()));
    if (needsMaps && taken_.type.dims.size() == 2)
        taken_.type.dims.insert(taken_.type.dims.begin(), 1);
    output = planning.input();
    passesColumns = usesLibrary = true;
}

void LayerPlan::give(Planning& planning, const TensorType& type, std::shared_ptr<const TextList> channels) {
    if (type.items() > TensorType::mostItems)
        planning.fail("", fmt::format("Each row would be {}, and a tensor may have at most {} items.",
                                      type.text(), TensorType::mostItems));
    given_ = {.name = plannedName(planning, "as", "_maps"),
              .type = type,
              .channelsLast = taken_.channelsLast,
              .labels = std::move(channels)};
    make({given_.name, Type::Tensor});
    describeTensor(output, given_);
}

void LayerPlan::process(StageState& /*state*/, Batch& batch, const StageContext& context) const {
    if (!batch.rows)
        return;
    takeAffordable(batch, given_.type.bytes(), output.snapshots, context.device);
    const PresentRows present(context.device, operandOf(*batch.rows, taken_));
    present.fill(*batch.rows, std::array{Field{given_.name, Type::Tensor}}, [&] {
        TensorUnit& unit = context.device.tensors();
        return std::vector{
            unpack(unit, apply(unit, packFloats(unit, {present[0], taken_.type}, present.count())))};
    });
}

void LayerPlan::report(StageState& /*state*/, StageStatus& status) const {
    status.note = sizesText(given_.type);
}

std::vector<ParamType> layerParams(std::vector<ParamType> own) {
    own.push_back(tensorParam("tensor", "Tensor", "The column that goes into the layer."));
    own.push_back(asParam("_maps"));
    return own;
}

} // namespace millrace
