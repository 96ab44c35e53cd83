#include "pipeline/models/box_layouts.h"

#include <fmt/format.h>

namespace millrace {
namespace {

/// The cells of the grids with strides 8, 16 and 32.
int32_t cellsOf(const Framing& input) {
    int32_t cells = 0;
    for (const int32_t stride : {8, 16, 32})
        cells += (input.width / stride) * (input.height / stride);
    return cells;
}

/// Some exporters give each box an axis of size 1.
std::vector<int32_t> plain(std::vector<int32_t> dims, size_t axes) {
    for (size_t axis = dims.size(); axis-- > 1 && dims.size() > axes;)
        if (dims[axis - 1] == 1)
            dims.erase(dims.begin() + static_cast<ptrdiff_t>(axis) - 1);
    return dims;
}

} // namespace

std::vector<std::string> boxLayoutNames() {
    return {"boxes", "yolov5", "yolov8", "yolox", "fastestdet"};
}

std::string boxLayoutShape(BoxLayout layout, const Framing& input) {
    switch (layout) {
    case BoxLayout::Boxes: return "[boxes, 4] and [boxes, classes]";
    case BoxLayout::Yolo5: return "[boxes, 5 + classes]";
    case BoxLayout::Yolo8: return "[4 + classes, boxes]";
    case BoxLayout::YoloX:
        return fmt::format("[{}, 5 + classes] for an input of {} by {}", cellsOf(input), input.width,
                           input.height);
    case BoxLayout::FastestDet: break;
    }
    return "[5 + classes, rows, columns]";
}

std::optional<DetectRule> fitBoxLayout(BoxLayout layout, const TensorType& output, const TensorType* scores,
                                       const Framing& input, bool strictly) {
    const size_t axes = layout == BoxLayout::FastestDet ? 3 : 2;
    const std::vector<int32_t> dims = plain(output.dims, axes);
    if (dims.size() != axes || !output.fixed() || (layout == BoxLayout::Boxes) != (scores != nullptr))
        return std::nullopt;
    DetectRule rule{.layout = layout, .anchors = dims[0], .classes = dims[1] - 5, .framing = input};
    bool fits = true;
    switch (layout) {
    case BoxLayout::Boxes: {
        const std::vector<int32_t> own = plain(scores->dims, 2);
        rule.classes = own.size() == 2 ? own[1] : 1;
        fits = dims[1] == 4 && !own.empty() && own.size() <= 2 && own[0] == rule.anchors;
        break;
    }
    case BoxLayout::Yolo5: fits = !strictly || rule.anchors == 3 * cellsOf(input); break;
    case BoxLayout::YoloX: fits = rule.anchors == cellsOf(input); break;
    case BoxLayout::Yolo8:
        rule.anchors = dims[1];
        rule.classes = dims[0] - 4;
        fits = !strictly || rule.anchors > dims[0];
        break;
    case BoxLayout::FastestDet:
        rule.anchors = dims[1] * dims[2];
        rule.classes = dims[0] - 5;
        rule.columns = dims[2];
        fits = !strictly || (dims[1] * 16 == input.height && dims[2] * 16 == input.width);
    }
    return fits && rule.classes > 0 ? std::optional(rule) : std::nullopt;
}

} // namespace millrace
