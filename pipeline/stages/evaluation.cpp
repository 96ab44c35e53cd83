#include "pipeline/engine/confusion.h"
#include "pipeline/stages/tensor/features.h"
#include "pipeline/stages/view/view_plan.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

constexpr int32_t bins = EvaluationData::steps + 1;
/// The bins of the negatives, those of the positives, and one for the scores that are out of range.
constexpr int32_t cellCount = 2 * bins + 1;

struct EvaluationState : ViewState {
    std::unique_ptr<Accumulator> counts;
};

class EvaluationPlan final : public ViewPlan<EvaluationState> {
public:
    explicit EvaluationPlan(Planning& planning)
        : threshold_(static_cast<int>(
              std::lround(plannedNumber(planning, "threshold", 0, 1) * EvaluationData::steps))) {
        const Expr score = planning.finiteNumber("score");
        const Expr answer = plannedAnswer(planning, "label");
        // 0.29 * 1000 falls just short of 290, but 0.29 is no less than 290 / 1000.
        const Expr nearest =
            buildExpr("cast(round($0 * $1) as bigint)", {score, integerExpr(EvaluationData::steps)});
        cell_ = Projection({{"", buildExpr("case when $0 < 0 or $0 > 1 then 2 * $3 else "
                                           "$1 * $3 + $2 - case when $0 < $2 / $4 then 1 else 0 end end",
                                           {score, answer, nearest, integerExpr(bins),
                                            integerExpr(EvaluationData::steps)})}},
                           planning.scope());
        setLabels(planning, planning.text("score") + " against " + planning.text("label"), "rows");
        terms.value = asOperand(planning.text("score"));
        terms.key = fmt::format("cast({} as double)", asOperand(planning.text("label")));
    }

private:
    void add(EvaluationState& state, const Table& rows, Device& device) const override {
        if (!state.counts)
            state.counts = device.makeAccumulator(Reduction::Count, Type::Int64);
        if (cell_.fields()[0].type == Type::Int64)
            state.counts->add(cell_.run(device, rows).columns[0], nullptr, rows.rows, cellCount);
    }

    decltype(ViewData::content) draw(EvaluationState& state, Device& /*device*/) const override {
        EvaluationData data{.threshold = threshold_};
        const std::vector<Cell> cells =
            state.counts ? state.counts->save(cellCount) : std::vector<Cell>(cellCount);
        for (int32_t bin = 0; bin < bins; ++bin) {
            data.negatives.push_back(cells[bin].count);
            data.positives.push_back(cells[bins + bin].count);
        }
        const double area = areaUnderRoc(data);
        state.note = cells.back().count > 0 ? fmt::format("{} not within 0 to 1", cells.back().count)
                     : std::isnan(area)     ? ""
                                            : fmt::format("AUC {:.3f}", area);
        return data;
    }

    int threshold_;
    Projection cell_;
};

} // namespace

StageType evaluation() {
    return {
        .name = "evaluation",
        .title = "Evaluation",
        .category = Category::View,
        .rank = 11,
        .summary = "Shows a classifier's confusion matrix, precision and recall at any threshold.",
        .help = "Drag the threshold across the scores, or move it with the arrow keys. A click on a count "
                "lists its "
                "messages. Rows whose score or answer is null are left out.",
        .output = Output::None,
        .params = {{.name = "score",
                    .label = "Score",
                    .kind = ParamKind::Expression,
                    .help = "The model's chance of yes, from 0 to 1.",
                    .fallback = "score"},
                   {.name = "label",
                    .label = "Answer",
                    .kind = ParamKind::Expression,
                    .help = "The truth: true or 1 for yes, false or 0 for no.",
                    .required = true,
                    .example = "is_fraud"},
                   {.name = "threshold",
                    .label = "Threshold",
                    .help = "The least score that counts as yes, to three decimals.",
                    .fallback = "0.5",
                    .cosmetic = true},
                   titleParam()},
        .example = {{"score", "temp / 100"}, {"label", "temp > 70"}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("label") + " from " + textOr(spec, "threshold", "0.5");
            },
        .plan =
            [](Planning& planning) {
                planning.propose("label", likelyAnswer(planning.input()));
                return std::make_shared<EvaluationPlan>(planning);
            },
    };
}

} // namespace millrace::stages
