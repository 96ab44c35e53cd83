#pragma once

#include "kernels/tensors/tensor_unit.h"

// What stages do with tensors, on any device. There is always at least one row, and no column has nulls.

namespace millrace {

/// A column of numbers or bools, or of tensors of one fixed type.
struct Part {
    Column column;
    TensorType type; ///< For tensors.
};

/// Each row of the result is the rows of `parts`, end to end. They add up to the items of `type`.
Dense pack(TensorUnit& unit, std::span<const Part> parts, int32_t rows, const TensorType& type);
/// The same for one column, in float32 with its own shape.
Dense packFloats(TensorUnit& unit, const Part& part, int32_t rows);
/// A Tensor column. Throws DeviceError if it would be too large.
Column unpack(TensorUnit& unit, const Dense& block);
/// The type of the column that takeItem() gives.
Type itemType(Element element);
Column takeItem(TensorUnit& unit, const Dense& block, int64_t index);

TensorType preparedType(const PrepareRule& rule);
/// `pictures` holds uint8 [height, width, 3] of any sizes but 0.
Dense prepare(TensorUnit& unit, const Column& pictures, int32_t rows, const PrepareRule& rule);

/// The `most` best classes of each row of float32 scores, best first: `class` (-1 where the rest is NaN) and
/// `score`.
Table bestClasses(TensorUnit& unit, const Dense& scores, int32_t most, steps::Softmax softmax);

struct DetectInput {
    Dense output;                     ///< Float32, as are the scores.
    Dense scores{};                   ///< For BoxLayout::Boxes.
    const Column* pictures = nullptr; ///< What the frames were prepared from, if that is still there.
    std::vector<uint8_t> wanted{};    ///< For each class.
};

/// `rule.pick.most` rows for each frame, best first: `class` (-1 where there is no box), `score`, `x1`, `y1`,
/// `x2` and `y2`.
Table bestBoxes(TensorUnit& unit, const DetectInput& input, const DetectRule& rule);

} // namespace millrace
