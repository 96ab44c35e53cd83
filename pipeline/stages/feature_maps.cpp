#include "pipeline/plan/latest_only.h"
#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/stages/tensor/tensor_params.h"
#include "pipeline/stages/view/view_plan.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

constexpr int32_t mostShown = 256;

struct MapsState : ViewState {
    std::optional<Table> latest; ///< One row.
};

class FeatureMapsPlan final : public ViewPlan<MapsState>, public LatestOnly {
public:
    explicit FeatureMapsPlan(Planning& planning)
        : oneScale_(planning.text("shading") == "all alike"),
          tensor_(plannedTensor(planning, "tensor",
                                "a tensor of [channels, height, width], such as Convolve gives",
                                [](const TensorFacts& facts) {
                                    return facts.type.dims.size() == 2 || facts.type.dims.size() == 3;
                                })) {
        setLabels(planning, "Feature maps", "value");
    }

private:
    void add(MapsState& state, const Table& rows, Device& device) const override {
        const Table tensors = operandOf(rows, tensor_);
        int32_t row = device.count(rows.rows) - 1;
        const std::vector<uint32_t> present = presence(device, tensors.columns, row + 1);
        while (row >= 0 && !isValid(present.data(), row))
            --row;
        if (row >= 0)
            state.latest = rowsAt(device, tensors, {&row, 1});
    }

    decltype(ViewData::content) draw(MapsState& state, Device& device) const override {
        MapsData data{.oneScale = oneScale_};
        if (!state.latest)
            return data;
        const HostColumn fetched = device.download(*state.latest).columns[0];
        const TensorCell cell(fetched.text(0));
        const std::vector<int32_t>& dims = cell.type.dims;
        const bool last = tensor_.channelsLast && dims.size() == 3;
        const int32_t channels = dims.size() == 2 ? 1 : dims[last ? 2 : 0];
        data.height = dims[last ? 0 : dims.size() - 2];
        data.width = dims[last ? 1 : dims.size() - 1];
        data.hiddenMaps = std::max(0, channels - mostShown);
        const bool named = tensor_.labels && std::ssize(*tensor_.labels) == channels;
        const int64_t area = int64_t{data.height} * data.width;
        for (int32_t channel = 0; channel < std::min(channels, mostShown); ++channel) {
            MapsData::Map& map = data.maps.emplace_back(
                MapsData::Map{named ? tensor_.labels->at(channel) : std::to_string(channel),
                              std::vector<float>(area), INFINITY, -INFINITY});
            for (int64_t pixel = 0; pixel < area; ++pixel) {
                const float value = map.values[pixel] =
                    static_cast<float>(cell.real(last ? pixel * channels + channel : channel * area + pixel));
                map.least = std::isfinite(value) ? std::min(map.least, value) : map.least;
                map.greatest = std::isfinite(value) ? std::max(map.greatest, value) : map.greatest;
            }
            if (map.least > map.greatest)
                map.least = map.greatest = 0;
        }
        state.note = fmt::format("{} of {} × {}", channels, data.width, data.height);
        return data;
    }

    bool oneScale_;
    TensorFacts tensor_;
};

} // namespace

StageType featureMaps() {
    ParamType shading = choiceParam("shading", "Shading",
                                    "With all alike, the brightness of two maps can be compared. "
                                    "With each its own, faint maps show too.",
                                    {"all alike", "each its own"}, false);
    shading.cosmetic = true;
    return {
        .name = "feature_maps",
        .title = "Feature maps",
        .category = Category::View,
        .rank = 10,
        .summary = "Shows every channel of the latest tensor as a picture.",
        .help = "Zero is black. Where a map has negative numbers, those are blue and positive ones orange. "
                "Point at "
                "a pixel to read it.",
        .output = Output::None,
        .params = {shading, titleParam(), tensorParam("tensor", "Tensor", "The column to show.")},
        .example = {{"shading", "each its own"}},
        .describe = [](const StageSpec& spec) { return textOr(spec, "tensor", "every channel"); },
        .plan = planOnceRead<FeatureMapsPlan, MapsState>,
    };
}

} // namespace millrace::stages
