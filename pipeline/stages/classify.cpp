#include "pipeline/stages/tensor/picks.h"
#include "pipeline/stages/tensor/tensor_params.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

/// In the order of Softmax.
TextList softmaxNames() {
    return {"no", "yes", "auto"};
}

bool isFlat(const TensorFacts& facts) {
    return facts.type.fixed() &&
           std::ranges::count_if(facts.type.dims, [](int32_t size) { return size > 1; }) == 1;
}

class ClassifyPlan final : public StagePlan {
public:
    explicit ClassifyPlan(Planning& planning)
        : top_(static_cast<int32_t>(planning.integer("top", 1, 100))),
          softmax_(plannedChoice<steps::Softmax>(planning, "softmax", softmaxNames())),
          labels_(plannedLabels(planning, nullptr)),
          scores_(plannedTensor(planning, "scores", "a score for each class, such as an ONNX model gives",
                                isFlat)) {
        const int64_t classes = scores_.type.items();
        if (labels_ && std::ssize(*labels_) != classes)
            planning.fail("labels",
                          fmt::format("{} names {} classes, but {} has scores for {}.",
                                      planning.text("labels"), labels_->size(), scores_.name, classes));
        if (!labels_ && scores_.labels && std::ssize(*scores_.labels) == classes)
            labels_ = scores_.labels;
        else if (!labels_ && scores_.labels)
            planning.warn(
                "labels",
                fmt::format("The model's labels name {} classes, but {} has scores for {}, so classes "
                            "go by number.",
                            scores_.labels->size(), scores_.name, classes));
        output = planning.input();
        hide(output, scores_.name);
        if (top_ > 1) {
            fields_.push_back({"rank", Type::Int64});
            output.repeats = true;
            output.identity.reset();
            output.counts.clear();
        }
        for (const Field& field : fields_)
            make(field);
        passesColumns = true;
    }

    void process(StageState& /*state*/, Batch& batch, const StageContext& context) const override {
        if (!batch.rows)
            return;
        takeAffordable(batch,
                       sizeof(Candidate) * scores_.type.items() +
                           bytesOfPick(*batch.rows, context.wanted, output) * (top_ - 1),
                       output.snapshots, context.device);
        const PresentRows present(context.device, operandOf(*batch.rows, scores_));
        Picks picks{.most = top_, .labels = labels_.get()};
        if (TensorUnit& unit = context.device.tensors(); present.count() > 0)
            picks.table = bestClasses(unit, packFloats(unit, {present[0], scores_.type}, present.count()),
                                      top_, softmax_);
        batch.rows = spreadPicks(*batch.rows, present, picks, fields_, true, context, output);
    }

    void report(StageState& /*state*/, StageStatus& status) const override {
        status.note = fmt::format("{} classes", scores_.type.items());
    }

private:
    int32_t top_;
    steps::Softmax softmax_;
    std::shared_ptr<const TextList> labels_;
    TensorFacts scores_;
    std::vector<Field> fields_{{"label", Type::String}, {"class", Type::Int64}, {"score", Type::Float64}};
};

} // namespace

StageType classify() {
    return {
        .name = "classify",
        .title = "Classify",
        .category = Category::Model,
        .rank = 3,
        .summary = "Gives the most likely labels from a model's scores.",
        .help =
            "Adds label, class (its number, from 0) and score. The tensor of scores is no longer written.",
        .params =
            {labelsParam("A file that names the classes."),
             {.name = "top",
              .label = "Top",
              .kind = ParamKind::Integer,
              .help = "How many labels to give. With more than one, each has a row of its own, with a rank "
                      "from 1.",
              .fallback = "1"},
             {.name = "softmax",
              .label = "Softmax",
              .kind = ParamKind::Choice,
              .help =
                  "Turns raw scores into chances that add up to 1. auto does so unless all of a row's scores "
                  "already lie between 0 and 1.",
              .fallback = "auto",
              .choices = softmaxNames(),
              .advanced = true},
             tensorParam("scores", "Scores", "The model's output.")},
        .example = {{"top", "3"}},
        .describe = [](const StageSpec& spec) { return "top " + textOr(spec, "top", "1"); },
        .plan = planOnceRead<ClassifyPlan>,
    };
}

} // namespace millrace::stages
