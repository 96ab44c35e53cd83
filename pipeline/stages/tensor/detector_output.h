#pragma once

#include "pipeline/stages/tensor/tensor_params.h"

namespace millrace {

/// Numbers the frames that Detect has looked at, and ties each box to its own.
constexpr std::string_view frameColumn = "_frame";

/// The columns in which a model gave its boxes, and how to read them.
struct DetectorOutput {
    TensorFacts boxes;
    std::optional<TensorFacts> scores; ///< For BoxLayout::Boxes.
    DetectRule rule;                   ///< With the layout, its sizes and the framing.
};

/// By the parameters `layout`, `output` and `scores`.
DetectorOutput plannedDetectorOutput(Planning& planning);

} // namespace millrace
