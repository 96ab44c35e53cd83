#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/stages/tensor/tensor_params.h"

#include <fmt/format.h>

#include <array>
#include <sstream>

namespace millrace::stages {
namespace {

constexpr int64_t mostSide = 4'096;

/// In the order of Fit and of Channels.
TextList fitNames() {
    return {"stretch", "letterbox", "letterbox top left", "crop"};
}

TextList channelNames() {
    return {"rgb", "bgr", "grey"};
}

/// One number for all channels, or one for each.
std::array<double, 3> forChannels(const Planning& planning, const std::string& param, size_t channels) {
    std::string text = planning.text(param);
    std::ranges::replace_if(
        text, [](char letter) { return letter == ',' || letter == '[' || letter == ']'; }, ' ');
    std::istringstream stream(text + " ");
    stream.imbue(std::locale::classic());
    std::vector<double> numbers;
    for (double number = 0; stream >> number;)
        numbers.push_back(number);
    if (!stream.eof() || (numbers.size() != 1 && numbers.size() != channels))
        planning.fail(param, fmt::format("{} takes one number{}, not \"{}\".", param,
                                         channels > 1 ? ", or one for each of the 3 channels" : " for grey",
                                         planning.text(param)));
    if (param != "mean" && std::ranges::count(numbers, 0) > 0)
        planning.fail(param, fmt::format("Pixels are divided by {}, so it cannot be 0.", param));
    numbers.resize(3, numbers[0]);
    return {numbers[0], numbers[1], numbers[2]};
}

PrepareRule plannedRule(const Planning& planning) {
    PrepareRule rule{
        {static_cast<int32_t>(planning.integer("width", 1, mostSide)),
         static_cast<int32_t>(planning.integer(planning.has("height") ? "height" : "width", 1, mostSide)),
         plannedChoice<Fit>(planning, "fit", fitNames())},
        plannedChoice<Channels>(planning, "channels", channelNames()),
        planning.text("layout") == "nhwc",
        planning.text("resize") == "smooth",
        static_cast<float>(planning.integer("padding", 0, 255))};
    const auto scale = forChannels(planning, "scale", rule.channelCount());
    const auto mean = forChannels(planning, "mean", rule.channelCount());
    const auto deviation = forChannels(planning, "std", rule.channelCount());
    for (size_t channel = 0; channel < 3; ++channel) {
        rule.gain[channel] = static_cast<float>(1 / scale.at(channel) / deviation.at(channel));
        rule.offset[channel] = static_cast<float>(-mean.at(channel) / deviation.at(channel));
    }
    return rule;
}

class PreparePlan final : public StagePlan {
public:
    explicit PreparePlan(Planning& planning)
        : rule_(plannedRule(planning)), name_(plannedName(planning, "as", "_input")),
          picture_(plannedTensor(planning, "image", "an image, such as Decode image gives",
                                 &TensorFacts::picture)) {
        const TextList channels = rule_.channels == Channels::Grey  ? TextList{"grey"}
                                  : rule_.channels == Channels::Rgb ? TextList{"red", "green", "blue"}
                                                                    : TextList{"blue", "green", "red"};
        output = planning.input();
        make({name_, Type::Tensor});
        describeTensor(output,
                       {name_, preparedType(rule_), false, rule_.channelsLast,
                        std::make_shared<const TextList>(channels), rule_.framing, picture_.name, "prepare"});
        passesColumns = true;
    }

    void process(StageState& /*state*/, Batch& batch, const StageContext& context) const override {
        if (!batch.rows)
            return;
        takeAffordable(batch, preparedType(rule_).bytes(), output.snapshots, context.device);
        const PresentRows present(context.device, operandOf(*batch.rows, picture_));
        present.fill(*batch.rows, std::array{Field{name_, Type::Tensor}}, [&] {
            TensorUnit& unit = context.device.tensors();
            return std::vector{unpack(unit, millrace::prepare(unit, present[0], present.count(), rule_))};
        });
    }

    void report(StageState& /*state*/, StageStatus& status) const override {
        status.note = sizesText(preparedType(rule_));
    }

private:
    PrepareRule rule_;
    std::string name_;
    TensorFacts picture_;
};

} // namespace

StageType prepare() {
    return {
        .name = "prepare",
        .title = "Prepare",
        .category = Category::Model,
        .rank = 2,
        .summary = "Resizes and normalises an image for a model, in one kernel.",
        .help = "Adds _input, a tensor of float32. Each pixel, from 0 to 255, becomes (pixel / scale - mean) "
                "/ std. "
                "A model works only with the numbers that it was trained with.",
        .params =
            {
                {.name = "width",
                 .label = "Width",
                 .kind = ParamKind::Integer,
                 .help = "Of the result, in pixels.",
                 .fallback = "224"},
                {.name = "height",
                 .label = "Height",
                 .kind = ParamKind::Integer,
                 .help = "Of the result, in pixels.",
                 .example = "as the width"},
                choiceParam(
                    "fit", "Fit",
                    "stretch fills the result. letterbox keeps the proportions and pads both sides, as "
                    "YOLOv5 and "
                    "YOLOv8 expect; YOLOX has the picture at the top left. crop cuts off what overhangs.",
                    fitNames(), false),
                choiceParam("channels", "Channels",
                            "Their order. Models that were trained with OpenCV mostly take bgr.",
                            channelNames(), false),
                {.name = "scale",
                 .label = "Scale",
                 .help = "Pixels are first divided by this.",
                 .fallback = "255",
                 .choices = {"255", "1"}},
                {.name = "mean",
                 .label = "Mean",
                 .help = "Then this is taken off: one number, or one for each channel of the result.",
                 .fallback = "0",
                 .choices = {"0", "0.5", "0.485, 0.456, 0.406"}},
                {.name = "std",
                 .label = "Std",
                 .help = "Last they are divided by this: one number, or one for each channel.",
                 .fallback = "1",
                 .choices = {"1", "0.5", "0.229, 0.224, 0.225"}},
                choiceParam("layout", "Layout",
                            "nchw gives [channels, height, width], as PyTorch's models take. nhwc gives "
                            "[height, width, channels], as TensorFlow's do.",
                            {"nchw", "nhwc"}, true),
                choiceParam("resize", "Resize",
                            "bilinear blends the nearest four pixels, as OpenCV does. smooth takes in "
                            "every pixel when it shrinks, as Pillow does.",
                            {"bilinear", "smooth"}, true),
                {.name = "padding",
                 .label = "Padding",
                 .kind = ParamKind::Integer,
                 .help = "The grey of a letterbox's bars, from 0 to 255.",
                 .fallback = "114",
                 .advanced = true},
                tensorParam("image", "Image", "The column with the decoded image."),
                asParam("_input"),
            },
        .example = {{"width", "640"}, {"fit", "letterbox"}},
        .describe =
            [](const StageSpec& spec) {
                const std::string width = textOr(spec, "width", "224");
                return fmt::format("{} × {}, {}", width, textOr(spec, "height", width),
                                   textOr(spec, "channels", "rgb"));
            },
        .plan = planOnceRead<PreparePlan>,
    };
}

} // namespace millrace::stages
