#include "pipeline/models/box_layouts.h"
#include "pipeline/stages/tensor/detector_output.h"
#include "pipeline/stages/tensor/picks.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

struct DetectState : StageState {
    int64_t frames = 0;
};

class DetectPlan final : public StagePlan {
public:
    explicit DetectPlan(Planning& planning)
        : labels_(plannedLabels(planning, nullptr)), found_(plannedDetectorOutput(planning)),
          keepEmpty_(planning.text("empty") == "keep") {
        DetectRule& rule = found_.rule;
        rule.threshold = static_cast<float>(plannedNumber(planning, "threshold", 0, 1));
        rule.pick = {static_cast<int32_t>(planning.integer("max_boxes", 1, 1'000)),
                     static_cast<float>(plannedNumber(planning, "iou", 0, 1)),
                     planning.text("suppress") == "any class"};
        if (rule.layout == BoxLayout::Boxes) {
            rule.inPixels = planning.text("units") == "pixels";
            rule.firstClass = rule.classes > 1 && planning.text("background") == "first class" ? 1 : 0;
        }
        planLabels(planning);
        planClasses(planning);
        const TensorFacts* picture = factsOf(planning.input(), found_.boxes.source);
        if (picture == nullptr || !picture->picture)
            planning.fail(
                "", fmt::format("Boxes are measured on the image, but a stage above has dropped or replaced "
                                "{}. Keep it as far as this stage.",
                                found_.boxes.source));
        picture_ = *picture;
        planning.scope()(Expr::column(picture->name));
        output = planning.input();
        output.repeats = true;
        output.identity.reset();
        output.counts.clear();
        hide(output, found_.boxes.name);
        if (found_.scores)
            hide(output, found_.scores->name);
        for (const char* corner : {"x1", "y1", "x2", "y2"})
            fields_.push_back({corner, Type::Float64});
        for (const Field& field : fields_)
            make(field);
        make({std::string(frameColumn), Type::Int64});
        passesColumns = true;
    }

    std::unique_ptr<StageState> makeState() const override { return std::make_unique<DetectState>(); }

    void process(StageState& state, Batch& batch, const StageContext& context) const override {
        if (!batch.rows)
            return;
        Device& device = context.device;
        const DetectRule& rule = found_.rule;
        takeAffordable(batch,
                       2 * sizeof(Candidate) * rule.anchors +
                           bytesOfPick(*batch.rows, context.wanted, output) * rule.pick.most,
                       output.snapshots, device);
        Table& rows = *batch.rows;
        int64_t& frames = static_cast<DetectState&>(state).frames;
        putColumn(rows, renamed(compute(device, rows, "$row + $0", {frames}), std::string(frameColumn)));
        frames += rows.rows.capacity;
        batch.frames = rows;

        Table operands = operandOf(rows, found_.boxes);
        operands.columns.push_back(operandOf(rows, picture_).columns[0]);
        if (found_.scores)
            operands.columns.push_back(operandOf(rows, *found_.scores).columns[0]);
        const PresentRows present(device, operands);
        Picks picks{.most = rule.pick.most, .labels = labels_.get()};
        if (TensorUnit& unit = device.tensors(); present.count() > 0)
            picks.table = bestBoxes(
                unit,
                {packFloats(unit, {present[0], found_.boxes.type}, present.count()),
                 found_.scores ? packFloats(unit, {present[2], found_.scores->type}, present.count())
                               : Dense(),
                 &present[1], wanted_},
                rule);
        batch.rows = spreadPicks(rows, present, picks, fields_, keepEmpty_, context, output);
    }

    void report(StageState& /*state*/, StageStatus& status) const override {
        status.note = boxLayoutNames().at(static_cast<size_t>(found_.rule.layout));
    }

private:
    void planLabels(const Planning& planning) {
        const DetectRule& rule = found_.rule;
        if (!labels_)
            labels_ = found_.boxes.labels;
        if (!labels_)
            return;
        TextList names = *labels_;
        if (std::ssize(names) + rule.firstClass == rule.classes)
            names.insert(names.begin(), rule.firstClass, "background");
        if (std::ssize(names) != rule.classes)
            planning.fail(
                "labels",
                fmt::format("The labels name {} classes, but the model's output, read as {}, has {}.",
                            labels_->size(), boxLayoutNames().at(static_cast<size_t>(rule.layout)),
                            rule.classes));
        labels_ = std::make_shared<const TextList>(std::move(names));
    }

    void planClasses(const Planning& planning) {
        const int32_t classes = found_.rule.classes;
        wanted_.assign(classes, planning.has("classes") ? 0 : 1);
        for (const std::string& name : planning.list("classes")) {
            bool known = false;
            for (int32_t kind = 0; kind < classes; ++kind)
                if (name == std::to_string(kind) || (labels_ && name == labels_->at(kind)))
                    wanted_[kind] = known = true;
            if (!known)
                planning.fail("classes",
                              labels_
                                  ? fmt::format("There is no class {}.{}", name, didYouMean(name, *labels_))
                                  : fmt::format("There is no class {}. Without labels they are 0 to {}.",
                                                name, classes - 1));
        }
    }

    std::shared_ptr<const TextList> labels_;
    DetectorOutput found_;
    bool keepEmpty_;
    TensorFacts picture_;
    std::vector<uint8_t> wanted_;
    std::vector<Field> fields_{{"label", Type::String}, {"class", Type::Int64}, {"score", Type::Float64}};
};

ParamType advancedChoice(std::string name, std::string label, std::string help, const TextList& choices) {
    return choiceParam(std::move(name), std::move(label), std::move(help), choices, true);
}

} // namespace

StageType detect() {
    TextList layouts = boxLayoutNames();
    layouts.insert(layouts.begin(), "auto");
    return {
        .name = "detect",
        .title = "Detect",
        .category = Category::Model,
        .rank = 4,
        .summary = "Turns a detector's output into a row for each box.",
        .help =
            "Adds label, class, score, and the corners x1, y1, x2 and y2 in pixels of the original image. Of "
            "boxes that overlap, only the best is kept. Filter and Window can then count objects.",
        .params =
            {
                choiceParam("layout", "Layout",
                            "How the model writes its boxes. boxes is two outputs: corners, and a "
                            "score for each class. auto goes by the shape.",
                            layouts, false),
                {.name = "threshold",
                 .label = "Threshold",
                 .help = "The least score of a box, from 0 to 1.",
                 .fallback = "0.5"},
                {.name = "iou",
                 .label = "Overlap",
                 .help = "A box is dropped if it shares more than this with a better one, as intersection "
                         "over union.",
                 .fallback = "0.45"},
                labelsParam("A file that names the classes."),
                {.name = "classes",
                 .label = "Classes",
                 .kind = ParamKind::Names,
                 .help = "The only labels or class numbers to keep.",
                 .example = "all"},
                choiceParam("empty", "No boxes",
                            "With keep, a frame without a box gives one row whose label is null, so "
                            "that count(label) can be 0.",
                            {"drop", "keep"}, false),
                advancedChoice("suppress", "Suppress", "Which boxes a better one can push out.",
                               {"same class", "any class"}),
                {.name = "max_boxes",
                 .label = "Most boxes",
                 .kind = ParamKind::Integer,
                 .help = "For each frame.",
                 .fallback = "100",
                 .advanced = true},
                advancedChoice("units", "Units",
                               "For the layout boxes: whether corners run from 0 to 1, or are pixels of the "
                               "model's input.",
                               {"shares", "pixels"}),
                advancedChoice("background", "Background",
                               "For the layout boxes: whether class 0 stands for no object, as in SSD.",
                               {"first class", "none"}),
                tensorParam("output", "Output", "The model's output with the boxes."),
                tensorParam("scores", "Scores", "For the layout boxes: the output with the scores."),
            },
        .example = {{"layout", "yolov8"}, {"threshold", "0.4"}, {"classes", TextList{"car"}}},
        .describe =
            [](const StageSpec& spec) {
                return fmt::format("{} from {}", textOr(spec, "classes", "boxes"),
                                   textOr(spec, "threshold", "0.5"));
            },
        .plan = planOnceRead<DetectPlan, DetectState>,
    };
}

} // namespace millrace::stages
