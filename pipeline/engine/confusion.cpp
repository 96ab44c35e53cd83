#include "pipeline/engine/confusion.h"

#include <cmath>

namespace millrace {

Confusion::Confusion(const EvaluationData& data, int threshold) {
    for (int step = 0; step < std::ssize(data.positives); ++step) {
        (step >= threshold ? found : missed) += data.positives[step];
        (step >= threshold ? falseAlarms : cleared) += data.negatives[step];
    }
}

double Confusion::share(int64_t part, int64_t rest) {
    return part + rest > 0 ? static_cast<double>(part) / static_cast<double>(part + rest) : NAN;
}

double areaUnderRoc(const EvaluationData& data) {
    double positives = 0;
    double lower = 0;
    double pairsInOrder = 0;
    for (size_t step = 0; step < data.positives.size(); ++step) {
        const auto yes = static_cast<double>(data.positives[step]);
        const auto no = static_cast<double>(data.negatives[step]);
        pairsInOrder += yes * (lower + no / 2);
        positives += yes;
        lower += no;
    }
    return positives * lower > 0 ? pairsInOrder / (positives * lower) : NAN;
}

} // namespace millrace
