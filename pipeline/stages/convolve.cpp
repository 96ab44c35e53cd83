#include "pipeline/models/filters.h"
#include "pipeline/stages/tensor/layer_plan.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::stages {
namespace {

constexpr int32_t mostMaps = 1'024;

std::vector<Filter> plannedFilters(const Planning& planning) {
    try {
        return parseFilters(planning.list("filters"));
    } catch (const std::invalid_argument& error) {
        planning.fail("filters", error.what());
    }
}

class ConvolvePlan final : public LayerPlan {
public:
    explicit ConvolvePlan(Planning& planning) : ConvolvePlan(planning, plannedFilters(planning)) {}

private:
    ConvolvePlan(Planning& planning, const std::vector<Filter>& filters) : LayerPlan(planning, true) {
        const std::vector<int32_t>& dims = taken().type.dims;
        layer_.groups = planning.text("channels") == "each" ? dims[0] : 1;
        if (layer_.groups * std::ssize(filters) > mostMaps)
            planning.fail("filters",
                          fmt::format("That would give {} maps, and the most is {}. Use fewer filters, or "
                                      "sum the channels.",
                                      layer_.groups * std::ssize(filters), mostMaps));
        layer_.filters = layer_.groups * static_cast<int32_t>(filters.size());
        layer_.height = std::ranges::max(filters, {}, &Filter::height).height;
        layer_.width = std::ranges::max(filters, {}, &Filter::width).width;
        layer_.stride = static_cast<int32_t>(planning.integer("stride", 1, 64));
        layer_.bias = static_cast<float>(plannedNumber(planning, "bias", -1e9, 1e9));
        if (planning.text("padding") == "same") {
            layer_.padHeight = layer_.height / 2;
            layer_.padWidth = layer_.width / 2;
        } else if (dims[1] < layer_.height || dims[2] < layer_.width) {
            planning.fail(
                "padding",
                fmt::format("A filter of {} by {} does not fit into maps of {} by {} without padding.",
                            layer_.width, layer_.height, dims[2], dims[1]));
        }
        TextList names;
        for (int32_t group = 0; group < layer_.groups; ++group)
            for (size_t index = 0; index < filters.size(); ++index) {
                for (int32_t channel = 0; channel < dims[0] / layer_.groups; ++channel)
                    addCentred(filters[index]);
                const std::string name =
                    filters[index].name.empty() ? fmt::format("filter {}", index + 1) : filters[index].name;
                names.push_back(layer_.groups == 1 ? name : channelName(group) + " · " + name);
            }
        give(planning, layer_.result(taken().type), std::make_shared<const TextList>(std::move(names)));
    }

    std::string channelName(int32_t channel) const {
        const auto& known = taken().labels;
        return known && std::ssize(*known) == taken().type.dims[0] ? known->at(channel)
                                                                   : std::to_string(channel);
    }

    /// A smaller filter gets a border of zeros.
    void addCentred(const Filter& filter) {
        const size_t first = layer_.weights.size();
        layer_.weights.resize(first + static_cast<size_t>(layer_.height * layer_.width));
        const int corner =
            (layer_.height - filter.height) / 2 * layer_.width + (layer_.width - filter.width) / 2;
        for (int cell = 0; cell < std::ssize(filter.cells); ++cell)
            layer_.weights[first + corner + cell / filter.width * layer_.width + cell % filter.width] =
                weightOf(filter.cells[cell]);
    }

    Dense apply(TensorUnit& unit, const Dense& input) const override { return unit.convolve(input, layer_); }

    Convolution layer_;
};

std::string describe(const StageSpec& spec) {
    const TextList entries = spec.list("filters");
    if (entries.empty())
        return "sobel";
    return spec.text("filters").find_first_of("0123456789") == std::string::npos
               ? fmt::format("{}", fmt::join(entries, ", "))
               : fmt::format("{} filter{} by hand", entries.size(), entries.size() == 1 ? "" : "s");
}

} // namespace

StageType convolve() {
    return {
        .name = "convolve",
        .title = "Convolve",
        .category = Category::Model,
        .rank = 6,
        .summary = "Slides small filters over an image, as the first layer of a CNN does.",
        .help =
            "Each filter gives one map. It is laid over the picture as it is written, without the flip of a "
            "textbook convolution. Watch the result in Feature maps. On a GPU this is cuDNN.",
        .params = layerParams({
            {.name = "filters",
             .label = "Filters",
             .kind = ParamKind::Filters,
             .help = fmt::format(
                 "Each is a preset ({}), or rows of weights such as 1 0 -1; 2 0 -2; 1 0 -1, which "
                 "may follow a name and a colon.",
                 fmt::join(filterPresets(), ", ")),
             .fallback = "sobel",
             .choices = filterPresets()},
            {.name = "channels",
             .label = "Channels",
             .kind = ParamKind::Choice,
             .help = "With each, every filter runs on every channel by itself. With sum, a filter's results "
                     "on all "
                     "channels are added up, as in a CNN.",
             .fallback = "each",
             .choices = {"each", "sum"}},
            {.name = "stride",
             .label = "Stride",
             .kind = ParamKind::Integer,
             .help = "How many pixels a filter moves at a time.",
             .fallback = "1"},
            {.name = "bias",
             .label = "Bias",
             .help = "Added to every result. Before a ReLU, a negative one silences weak answers.",
             .fallback = "0"},
            {.name = "padding",
             .label = "Padding",
             .kind = ParamKind::Choice,
             .help = "With same, zeros surround the picture so that it keeps its size. With none, a filter "
                     "stays inside it.",
             .fallback = "same",
             .choices = {"same", "none"},
             .advanced = true},
        }),
        .example = {{"filters", TextList{"blur", "corner: 1 -1 0; -1 1 0; 0 0 0"}}},
        .describe = describe,
        .plan = planOnceRead<ConvolvePlan>,
    };
}

} // namespace millrace::stages
