#include "pipeline/images/picture.h"
#include "pipeline/plan/latest_only.h"
#include "pipeline/stages/state/keys.h"
#include "pipeline/stages/tensor/detector_output.h"
#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/stages/view/view_plan.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

constexpr size_t mostKeys = 16;
constexpr size_t mostCountedKeys = 10'000;

struct ImageViewState : ViewState {
    struct Latest {
        Table row; ///< The picture, and then its caption.
        std::optional<int64_t> frame;
        std::vector<FramesData::Box> boxes;
    };

    std::map<std::string, Latest> latest;
    std::set<std::string> hidden;
};

std::vector<Field> boxFields() {
    return {{std::string(frameColumn), Type::Int64},
            {"x1", Type::Float64},
            {"y1", Type::Float64},
            {"x2", Type::Float64},
            {"y2", Type::Float64},
            {"label", Type::String},
            {"score", Type::Float64},
            {"class", Type::Int64}};
}

void fillPicture(FramesData::Frame& frame, const HostColumn& column) {
    if (column.type == Type::Tensor) {
        const TensorCell cell(column.text(0));
        frame.height = cell.type.dims[0];
        frame.width = cell.type.dims[1];
        frame.pixels.assign(static_cast<const char*>(cell.items), cell.type.bytes());
        return;
    }
    try {
        const EncodedPicture picture(column.text(0));
        frame.pixels.resize(picture.pixelBytes());
        picture.decodeInto(frame.pixels.data());
        frame.width = picture.width();
        frame.height = picture.height();
    } catch (const PictureError& error) {
        frame = {frame.key, error.what()};
    }
}

class ImageViewPlan final : public ViewPlan<ImageViewState>, public LatestOnly {
public:
    explicit ImageViewPlan(Planning& planning) : keys_(planning, "by") {
        const Shape& input = planning.input();
        for (const std::string& name : planning.reads().names)
            keyInputs_.push_back({name, input.typeOf(name).value_or(Type::Null)});
        setLabels(planning, "Image", "boxes");
        const std::vector<const TensorFacts*> known = knownTensors(input);
        const auto decoded = std::ranges::find_if(known, [&](const TensorFacts* facts) {
            return facts->picture &&
                   (!planning.has("image") || quoteName(facts->name) == planning.text("image"));
        });
        const std::vector<Field> boxes = boxFields();
        if (decoded != known.end() && std::ranges::all_of(boxes, [&](const Field& field) {
                return input.typeOf(field.name) == field.type;
            })) {
            // The pictures come beside the boxes, which saves a copy for each box.
            framed_ = (*decoded)->name;
            for (const Field& field : boxes)
                planning.scope()(Expr::column(field.name));
            return;
        }
        const Expr picture =
            decoded != known.end() ? Expr::column((*decoded)->name) : plannedEncoded(planning, "image").expr;
        shown_ = Projection({{"picture", picture}, {"caption", plannedCaption(planning)}}, planning.scope());
        ranked_ = input.computed.contains("rank") && input.computed.contains("label") &&
                  planning.scope()(Expr::column("rank")) == Type::Int64;
    }

    bool showsOnlyLatest() const override { return keys_.fields().empty(); }

private:
    static Expr plannedCaption(Planning& planning) {
        const Shape& input = planning.input();
        if (planning.has("caption"))
            return planning.expression("caption").expr;
        if (input.typeOf("label") != Type::String || input.typeOf("score") != Type::Float64)
            return Expr::constant(Value::null(Type::String));
        return buildExpr("label || ' ' || cast(round(score, 2) as varchar)");
    }

    /// For each key, its last row with a picture.
    std::map<std::string, int32_t> lastRows(const Table& keys, const Table& pictures, Device& device) const {
        const HostTable names = device.download(keys);
        const std::vector<uint32_t> present = presence(device, pictures.columns, names.rows);
        std::map<std::string, int32_t> last;
        for (int32_t row = 0; row < names.rows; ++row) {
            std::string key;
            for (const HostColumn& column : names.columns)
                key += (key.empty() ? "" : ", ") + formatValue(column.value(row));
            if (isValid(present.data(), row))
                last[key] = row;
        }
        return last;
    }

    void keep(ImageViewState& state, const Table& keys, const Table& shown, const HostColumn* frames,
              Device& device) const {
        for (const auto& [key, row] : lastRows(keys, columnsOf(shown, 0, 1), device)) {
            if (state.latest.size() == mostKeys && !state.latest.contains(key)) {
                if (state.hidden.size() < mostCountedKeys)
                    state.hidden.insert(key);
                continue;
            }
            const auto frame = frames != nullptr ? std::optional(frames->integer(row)) : std::nullopt;
            // A frame's boxes may come in several steps.
            if (ImageViewState::Latest& latest = state.latest[key]; !frame || latest.frame != frame)
                latest = {rowsAt(device, shown, {&row, 1}), frame};
        }
    }

    void addFrames(ImageViewState& state, const Table& frames, Device& device) const override {
        if (framed_.empty() || frames.find(framed_) == nullptr)
            return;
        const HostColumn numbers = device.download({frames.rows, {*frames.find(frameColumn)}}).columns[0];
        keep(state, keys_.of(device, conform(device, frames, keyInputs_)),
             {frames.rows, {*frames.find(framed_)}}, &numbers, device);
    }

    void add(ImageViewState& state, const Table& rows, Device& device) const override {
        if (framed_.empty()) {
            const Table best = ranked_ ? where(device, rows, "coalesce(rank, 1) = 1") : rows;
            return keep(state, keys_.of(device, best), shown_.run(device, best), nullptr, device);
        }
        const HostTable boxes = device.download(conform(device, rows, boxFields()));
        const auto real = [&](size_t column, int32_t row) {
            return boxes.columns[column].isNull(row) ? NAN : boxes.columns[column].real(row);
        };
        for (auto& [key, latest] : state.latest)
            for (int32_t row = 0; row < boxes.rows; ++row)
                if (latest.frame == boxes.columns[0].integer(row) &&
                    std::isfinite(real(1, row) + real(2, row) + real(3, row) + real(4, row)))
                    latest.boxes.push_back({real(1, row), real(2, row), real(3, row), real(4, row),
                                            std::string(boxes.columns[5].text(row)), real(6, row),
                                            boxes.columns[7].integer(row)});
    }

    decltype(ViewData::content) draw(ImageViewState& state, Device& device) const override {
        FramesData data{.hiddenFrames = std::ssize(state.hidden)};
        size_t boxes = 0;
        for (const auto& [key, latest] : state.latest) {
            const HostTable row = device.download(latest.row);
            const bool captioned = row.columns.size() > 1 && !row.columns[1].isNull(0);
            data.frames.push_back({.key = key,
                                   .caption = captioned ? formatValue(row.columns[1].value(0)) : "",
                                   .boxes = latest.boxes});
            fillPicture(data.frames.back(), row.columns[0]);
            boxes += latest.boxes.size();
        }
        state.note = framed_.empty() ? "" : fmt::format("{} box{}", boxes, boxes == 1 ? "" : "es");
        return data;
    }

    Keys keys_;
    std::vector<Field> keyInputs_;
    std::string framed_;  ///< Below a Detect, the column of its frames that has the pictures.
    bool ranked_ = false; ///< Classify gives several rows for each picture.
    Projection shown_;
};

} // namespace

StageType imageView() {
    return {
        .name = "image_view",
        .title = "Image view",
        .category = Category::View,
        .rank = 9,
        .summary = "Shows the latest image, with its boxes and labels.",
        .help =
            "Below Detect it shows every frame, with the boxes that have passed the filters between. Below "
            "Classify it shows the best label. It also takes messages that are not decoded yet.",
        .output = Output::None,
        .params = {keysParam(
                       "Columns or expressions, such as _key. Each has a picture of its own, up to 16."),
                   {.name = "caption",
                    .label = "Caption",
                    .kind = ParamKind::Expression,
                    .help = "Written on a picture that has no boxes.",
                    .example = "its label"},
                   titleParam(),
                   tensorParam("image", "Image", "The column with the image, decoded or not.")},
        .example = {{"by", TextList{"_key"}}},
        .describe = [](const StageSpec& spec) { return "latest frame" + describeKeys(spec); },
        .plan = planOnceRead<ImageViewPlan, ImageViewState>,
    };
}

} // namespace millrace::stages
