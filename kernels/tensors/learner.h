#pragma once

#include "kernels/tensors/tensor_unit.h"

namespace millrace {

struct LearnRule {
    int32_t features = 1;
    int32_t hidden = 0; ///< Units of tanh. None makes it logistic regression.
    int32_t batch = 32;
    double rate = 0.01;
    uint64_t seed = 0;
};

/// A classifier with two classes that learns by mini-batch. It standardises features by the rows that it has
/// learned from. It must not outlive its unit.
class Learner {
public:
    Learner(TensorUnit& unit, const LearnRule& rule);

    /// A row is float64 features and then its answer, 0 or 1, which counts only if the row is `labelled`.
    /// Gives the chance of 1 for each, from the mini-batches that were complete before it.
    Column scoreAndLearn(const Dense& rows, std::span<const uint8_t> labelled);
    int64_t steps() const { return steps_; }

private:
    struct Layer {
        int32_t inputs = 0; ///< With the one for the bias.
        int32_t outputs = 0;
        Buffer weights; ///< [inputs, outputs].
        Buffer moments;
    };
    /// What each layer took in, and what the last gave.
    struct Pass {
        Buffer standardised;
        Buffer hidden;
        Buffer logits;
    };

    Buffer reals(int64_t count) { return unit_.allocate(sizeof(double) * count); }
    Layer makeLayer(int32_t inputs, int32_t outputs, bool random);
    Buffer apply(const Layer& layer, const Buffer& input, int32_t count);
    Pass forward(const double* rows, int32_t count);
    void descend(const Layer& layer, const Buffer& input, const Buffer& slopes);
    void learn();

    TensorUnit& unit_;
    LearnRule rule_;
    int32_t stride_;
    Buffer spreads_;
    Buffer pending_; ///< The mini-batch that is filling.
    int32_t filled_ = 0;
    int64_t steps_ = 0;
    Layer inner_;
    Layer outer_;
};

} // namespace millrace
