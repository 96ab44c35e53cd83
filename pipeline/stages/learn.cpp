#include "kernels/tensors/learner.h"
#include "pipeline/stages/tensor/features.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

constexpr int64_t mostFeatures = 10'000;

struct LearnState : StageState {
    std::unique_ptr<Learner> learner;
    std::map<size_t, int32_t> lengths; ///< Of the lists among the features.
    Rejects rejects;
};

std::string tooMany(const Features& features) {
    return fmt::format("There are {} features, and the most is {}.", features.items(), mostFeatures);
}

/// One that is not finite would spoil the model for good.
std::vector<NamedExpr> finiteFeatures(Planning& planning) {
    planning.list("features");
    std::vector<NamedExpr> entries = plannedFeatures(planning);
    for (NamedExpr& entry : entries)
        if (typeOf(entry.expr, planning.scope()) == Type::Float64)
            entry.expr = finiteOrNull(entry.expr);
    return entries;
}

class LearnPlan final : public StatefulPlan<LearnState> {
public:
    explicit LearnPlan(Planning& planning)
        : features_(planning, finiteFeatures(planning), std::nullopt, false, true),
          answer_({{"answer", plannedAnswer(planning, "label")}}, planning.scope()) {
        if (features_.items() > mostFeatures)
            planning.fail("features", tooMany(features_));
        const bool network = planning.text("model") == "network";
        rule_ = {0, network ? static_cast<int32_t>(planning.integer("hidden", 1, 256)) : 0,
                 static_cast<int32_t>(planning.integer("batch", 1, 4'096)),
                 plannedNumber(planning, "rate", 1e-9, 10),
                 static_cast<uint64_t>(planning.integer("seed", 0, INT64_MAX))};
        // The floor keeps the loss of a sure mistake finite.
        verdict_ = Projection(
            {{"prediction", buildExpr("score >= 0.5")},
             {"loss",
              buildExpr("case when answer is not null and score is not null then "
                        "-ln(greatest(case when answer = 1 then score else 1 - score end, 1e-15)) end")}},
            scopeOf({{"score", Type::Float64}, {"answer", Type::Int64}}));
        Rejects::plan(planning);
        output = planning.input();
        make({"score", Type::Float64});
        for (const Field& field : verdict_.fields())
            make(field);
        passesColumns = dependsOnOrder = usesLibrary = true;
    }

private:
    void step(LearnState& state, Batch& batch, const StageContext& context) const override {
        if (!batch.rows)
            return;
        Device& device = context.device;
        const Features features = features_.sizedBy(*batch.rows, state.lengths, device);
        if (features.items() > mostFeatures)
            throw StateLimit(tooMany(features));
        takeAffordable(batch, sizeof(double) * (features.items() + rule_.hidden), false, device);
        Table& rows = *batch.rows;
        Table operands{rows.rows};
        features.evaluate(rows, operands, state.rejects, context);
        const Column answer =
            conform(device, answer_.run(device, rows), std::array{Field{"answer", Type::Int64}}).columns[0];
        // A row without an answer is still scored.
        operands.columns.push_back(compute(device, {rows.rows, {answer}}, "coalesce(answer, -1)"));
        const PresentRows present(device, operands);
        present.fill(rows, std::array{Field{"score", Type::Float64}},
                     [&] { return std::vector{score(state, features, present, device)}; });
        for (Column& column : verdict_.run(device, {rows.rows, {*rows.find("score"), answer}}).columns)
            putColumn(rows, std::move(column));
    }

    Column score(LearnState& state, const Features& features, const PresentRows& present,
                 Device& device) const {
        // Only a row that has every feature shows how many there are.
        LearnRule rule = rule_;
        rule.features = static_cast<int32_t>(features.items());
        if (!state.learner)
            state.learner = std::make_unique<Learner>(device.tensors(), rule);
        std::vector<Part> parts = features.parts(present, 0);
        parts.push_back({present[features_.size()]});
        const HostColumn answers = device.download({{present.count()}, {parts.back().column}}).columns[0];
        std::vector<uint8_t> labelled(answers.rows);
        for (int32_t row = 0; row < answers.rows; ++row)
            labelled[row] = answers.integer(row) >= 0 ? 1 : 0;
        return state.learner->scoreAndLearn(
            pack(device.tensors(), parts, present.count(), {Element::Float64, {rule.features + 1}}),
            labelled);
    }

    void describe(LearnState& state, StageStatus& status) const override {
        status.note = formatCount(state.learner ? static_cast<double>(state.learner->steps()) : 0) + " steps";
        state.rejects.report(status, "row");
    }

    Features features_;
    Projection answer_;
    Projection verdict_;
    LearnRule rule_;
};

} // namespace

StageType learn() {
    return {
        .name = "learn",
        .title = "Learn",
        .category = Category::Model,
        .rank = 5,
        .summary = "Trains a yes-or-no classifier on the stream, as it goes by.",
        .help =
            "Adds score (the chance of yes), prediction and loss. Every row is scored before it is learned "
            "from, so the results are an honest test. Features need no scaling. On a GPU the products are "
            "cuBLAS.",
        .acceptsSnapshots = false,
        .params =
            {
                {.name = "features",
                 .label = "Features",
                 .kind = ParamKind::Expressions,
                 .help =
                     "Numbers, bools, lists of numbers or tensors. A row with a null among them gets nulls.",
                 .required = true,
                 .example = "amount, hour"},
                {.name = "label",
                 .label = "Answer",
                 .kind = ParamKind::Expression,
                 .help = "True or 1 for yes, false or 0 for no. A row with anything else is scored, but not "
                         "learned from.",
                 .required = true,
                 .example = "is_fraud"},
                choiceParam("model", "Model",
                            "logistic is logistic regression. network has a hidden layer of tanh, and "
                            "can learn what no straight line divides.",
                            {"logistic", "network"}, false),
                {.name = "rate",
                 .label = "Rate",
                 .help = "The size of each step of Adam. A larger one learns sooner, and settles less.",
                 .fallback = "0.02"},
                {.name = "batch",
                 .label = "Batch",
                 .kind = ParamKind::Integer,
                 .help = "The rows with an answer that make one step.",
                 .fallback = "32"},
                {.name = "hidden",
                 .label = "Hidden",
                 .kind = ParamKind::Integer,
                 .help = "The units of a network's hidden layer.",
                 .fallback = "16",
                 .advanced = true},
                {.name = "seed",
                 .label = "Seed",
                 .kind = ParamKind::Integer,
                 .help = "Chooses a network's first weights.",
                 .fallback = "0",
                 .advanced = true},
            },
        .example = {{"features", TextList{"temp", "ln(temp)"}}, {"label", "temp > 70"}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("label") + ", " + textOr(spec, "model", "logistic");
            },
        .plan =
            [](Planning& planning) {
                const std::string answer = likelyAnswer(planning.input());
                TextList features = likelyFeatures(planning.input());
                std::erase(features, planning.has("label") ? planning.text("label") : answer);
                planning.propose("features", features);
                planning.propose("label", answer);
                return std::make_shared<LearnPlan>(planning);
            },
    };
}

} // namespace millrace::stages
