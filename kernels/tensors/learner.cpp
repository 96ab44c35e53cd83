#include "kernels/tensors/learner.h"

#include <random>

namespace millrace {

Learner::Learner(TensorUnit& unit, const LearnRule& rule)
    : unit_(unit), rule_(rule), stride_(rule.features + 1),
      spreads_(unit.writeAll(std::vector<steps::Spread>(rule.features))),
      pending_(reals(int64_t{rule.batch} * stride_)),
      inner_(rule.hidden > 0 ? makeLayer(rule.features + 1, rule.hidden, true) : Layer()),
      outer_(makeLayer((rule.hidden > 0 ? rule.hidden : rule.features) + 1, 1, false)) {}

/// Hidden units that started alike would stay so.
Learner::Layer Learner::makeLayer(int32_t inputs, int32_t outputs, bool random) {
    std::vector<double> weights(static_cast<size_t>(inputs) * outputs);
    const Buffer moments = unit_.writeAll(std::vector<double>(2 * weights.size()));
    std::mt19937_64 engine(rule_.seed);
    const double reach = random ? std::sqrt(6.0 / (inputs + outputs)) : 0;
    for (double& weight : weights)
        weight = (static_cast<double>(engine() >> 11) * 0x1p-52 - 1) * reach;
    return {inputs, outputs, unit_.writeAll(weights), moments};
}

// Our matrices lie row by row, so BLAS sees each transposed: it is asked for the transposed product, whose
// factors are in the other order.

Buffer Learner::apply(const Layer& layer, const Buffer& input, int32_t count) {
    return unit_.multiply({layer.outputs, count, layer.inputs, layer.weights, input});
}

void Learner::descend(const Layer& layer, const Buffer& input, const Buffer& slopes) {
    using steps::Descend;
    const Buffer gradient = unit_.multiply({layer.outputs, layer.inputs, rule_.batch, slopes, input, true});
    const auto count = static_cast<double>(steps_);
    unit_.forEach(1, layer.inputs * layer.outputs,
                  Descend{gradient.as<double>(), rule_.rate, 1 - std::pow(Descend::firstDecay, count),
                          1 - std::pow(Descend::secondDecay, count), layer.moments.as<double>(),
                          layer.weights.as<double>()});
}

Learner::Pass Learner::forward(const double* rows, int32_t count) {
    Pass pass{reals(int64_t{count} * stride_)};
    unit_.forEach(count, stride_,
                  steps::Standardise{rows, stride_, rule_.features, static_cast<double>(steps_ * rule_.batch),
                                     spreads_.as<steps::Spread>(), pass.standardised.as<double>()});
    pass.hidden = pass.standardised;
    if (rule_.hidden > 0) {
        const Buffer sums = apply(inner_, pass.standardised, count);
        pass.hidden = reals(int64_t{count} * outer_.inputs);
        unit_.forEach(count, outer_.inputs,
                      steps::Squash{sums.as<double>(), rule_.hidden, pass.hidden.as<double>()});
    }
    pass.logits = apply(outer_, pass.hidden, count);
    return pass;
}

void Learner::learn() {
    const int32_t count = rule_.batch;
    const double* rows = pending_.as<double>();
    unit_.forEach(1, rule_.features,
                  steps::Measure{rows, count, stride_, static_cast<double>(steps_ * count),
                                 spreads_.as<steps::Spread>()});
    ++steps_;
    const Pass pass = forward(rows, count);
    const Buffer slopes = reals(count);
    unit_.forEach(1, count,
                  steps::Logistic{pass.logits.as<double>(), rows + rule_.features, stride_, count,
                                  slopes.as<double>()});
    if (rule_.hidden > 0) {
        const Buffer blame = reals(int64_t{count} * rule_.hidden);
        unit_.forEach(count, rule_.hidden,
                      steps::Blame{slopes.as<double>(), outer_.weights.as<double>(), pass.hidden.as<double>(),
                                   rule_.hidden, blame.as<double>()});
        descend(inner_, pass.standardised, blame);
    }
    descend(outer_, pass.hidden, slopes);
    filled_ = 0;
}

Column Learner::scoreAndLearn(const Dense& rows, std::span<const uint8_t> labelled) {
    Column scores{"", Type::Float64, reals(rows.rows)};
    const auto rowAt = [&](const Buffer& block, int32_t row) {
        return block.as<double>() + int64_t{row} * stride_;
    };
    for (int32_t first = 0, end = 0; first < rows.rows; first = end) {
        // Up to the row that completes the mini-batch. Labelled neighbours are copied as one.
        while (end < rows.rows && filled_ < rule_.batch) {
            const int32_t start = end;
            while (end < rows.rows && labelled[end] != 0 && filled_ + end - start < rule_.batch)
                ++end;
            if (end == start) {
                ++end;
                continue;
            }
            unit_.copy(rowAt(pending_, filled_), rowAt(rows.values, start),
                       sizeof(double) * stride_ * (end - start));
            filled_ += end - start;
        }
        const Pass pass = forward(rowAt(rows.values, first), end - first);
        unit_.forEach(
            1, end - first,
            steps::Logistic{pass.logits.as<double>(), nullptr, 0, 0, scores.values.as<double>() + first});
        if (filled_ == rule_.batch)
            learn();
    }
    return scores;
}

} // namespace millrace
