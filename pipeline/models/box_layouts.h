#pragma once

#include "kernels/tensors/dense.h"
#include "kernels/tensors/steps/candidates.h"

#include <optional>

namespace millrace {

/// In the order of BoxLayout.
std::vector<std::string> boxLayoutNames();
/// What a layout needs, such as `[4 + classes, boxes]`.
std::string boxLayoutShape(BoxLayout layout, const Framing& input);

/// The layout with its anchors and classes, if an output of these sizes can have it. `scores` is the second
/// output of BoxLayout::Boxes. With `strictly`, also the number of boxes must be what such a model gives for
/// `input`, which tells the YOLO models apart.
std::optional<DetectRule> fitBoxLayout(BoxLayout layout, const TensorType& output, const TensorType* scores,
                                       const Framing& input, bool strictly);

} // namespace millrace
