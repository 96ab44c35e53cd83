#pragma once

#include "kernels/tensors/steps/elements.h"

// What a Learner does between its matrix products. Each layer's input ends in a 1, whose weight is the bias.

namespace millrace::steps {

/// The mean of a feature and the sum of its squared distances from that.
struct Spread {
    double mean;
    double squares;
};

/// Takes the rows of a mini-batch into one feature's Spread.
struct Measure {
    const double* rows;
    int32_t count;
    int32_t stride;
    double seen; ///< The rows before these.
    Spread* spreads;

    MILLRACE_ROW void operator()(int32_t /*row*/, int32_t feature) const {
        Spread spread = spreads[feature];
        for (int32_t row = 0; row < count; ++row) {
            const double value = rows[int64_t{row} * stride + feature];
            const double step = value - spread.mean;
            spread.mean += step / (seen + row + 1);
            spread.squares += step * (value - spread.mean);
        }
        spreads[feature] = spread;
    }
};

struct Standardise {
    /// In standard deviations. One wild value must not throw the weights far.
    static constexpr double limit = 10;

    const double* rows;
    int32_t stride;
    int32_t features;
    double seen;
    const Spread* spreads;
    double* result;

    MILLRACE_ROW void operator()(int32_t row, int32_t feature) const {
        double value = 1;
        if (feature < features) {
            const Spread spread = spreads[feature];
            const double distance = rows[int64_t{row} * stride + feature] - spread.mean;
            value = spread.squares > 0 ? distance / sqrt(spread.squares / seen) : 0;
        }
        result[int64_t{row} * (features + 1) + feature] = fmin(fmax(value, -limit), limit);
    }
};

struct Squash {
    const double* sums;
    int32_t units;
    double* result;

    MILLRACE_ROW void operator()(int32_t row, int32_t unit) const {
        result[int64_t{row} * (units + 1) + unit] =
            unit < units ? tanh(sums[int64_t{row} * units + unit]) : 1;
    }
};

/// The probability of a logit or, given the answers, the slope of the mean loss there.
struct Logistic {
    const double* logits;
    const double* answers;
    int32_t stride;
    int32_t count;
    double* result;

    MILLRACE_ROW void operator()(int32_t /*row*/, int32_t row) const {
        const double chance = 1 / (1 + exp(-logits[row]));
        result[row] = answers != nullptr ? (chance - answers[int64_t{row} * stride]) / count : chance;
    }
};

/// Carries the slope back through the output's weights and tanh.
struct Blame {
    const double* slopes;
    const double* weights;
    const double* hidden;
    int32_t units;
    double* result;

    MILLRACE_ROW void operator()(int32_t row, int32_t unit) const {
        const double level = hidden[int64_t{row} * (units + 1) + unit];
        result[int64_t{row} * units + unit] = slopes[row] * weights[unit] * (1 - level * level);
    }
};

/// One step of Adam (Kingma and Ba, 2015).
struct Descend {
    static constexpr double firstDecay = 0.9;
    static constexpr double secondDecay = 0.999;

    const double* gradient;
    double rate;
    double firstShare; ///< One less each decay to the power of the steps so far.
    double secondShare;
    double* moments; ///< Two a weight.
    double* weights;

    MILLRACE_ROW void operator()(int32_t /*row*/, int32_t weight) const {
        const double slope = gradient[weight];
        double* own = moments + int64_t{2} * weight;
        own[0] = firstDecay * own[0] + (1 - firstDecay) * slope;
        own[1] = secondDecay * own[1] + (1 - secondDecay) * slope * slope;
        weights[weight] -= rate * own[0] / firstShare / (sqrt(own[1] / secondShare) + 1e-8);
    }
};

} // namespace millrace::steps
