#pragma once

#include "pipeline/engine/view_data.h"

namespace millrace {

/// The four counts at one threshold. A share of nothing is NaN.
struct Confusion {
    Confusion(const EvaluationData& data, int threshold);

    double precision() const { return share(found, falseAlarms); }
    double recall() const { return share(found, missed); }
    double f1() const { return share(2 * found, falseAlarms + missed); }
    double accuracy() const { return share(found + cleared, falseAlarms + missed); }
    int64_t total() const { return found + missed + falseAlarms + cleared; }

    int64_t found = 0;
    int64_t missed = 0;
    int64_t falseAlarms = 0;
    int64_t cleared = 0;

private:
    static double share(int64_t part, int64_t rest);
};

/// The area under the ROC curve, where the scores of one step count as equal. NaN without both answers.
double areaUnderRoc(const EvaluationData& data);

} // namespace millrace
