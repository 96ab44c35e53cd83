#pragma once

#include "pipeline/stages/tensor/tensor_params.h"

namespace millrace {

/// A stage that puts each row's tensor through one layer of a network.
class LayerPlan : public StagePlan {
protected:
    /// With `needsMaps` it takes only [channels, height, width], or [height, width] as one channel.
    LayerPlan(Planning& planning, bool needsMaps);

    const TensorFacts& taken() const { return taken_; }
    /// Completes the plan.
    void give(Planning& planning, const TensorType& type, std::shared_ptr<const TextList> channels);
    virtual Dense apply(TensorUnit& unit, const Dense& input) const = 0;

private:
    void process(StageState& state, Batch& batch, const StageContext& context) const final;
    void report(StageState& state, StageStatus& status) const final;

    TensorFacts taken_;
    TensorFacts given_;
};

/// `own`, and then those that every layer has.
std::vector<ParamType> layerParams(std::vector<ParamType> own);

} // namespace millrace
