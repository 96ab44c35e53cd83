#pragma once

#include "kernels/tensors/dense.h"
#include "kernels/tensors/steps/prepare.h"
#include "pipeline/plan/shape.h"

namespace millrace {

/// What planning knows of a column of tensors.
struct TensorFacts {
    std::string name;
    TensorType type;
    bool picture = false; ///< A decoded image: uint8 [height, width, 3].
    bool channelsLast = false;
    /// The names of its channels, or of the classes that it scores. May be null.
    std::shared_ptr<const std::vector<std::string>> labels{};
    /// If it comes from a prepared picture: how that was fitted, and its column.
    std::optional<Framing> framing{};
    std::string source{};
    std::string maker{}; ///< The type of the stage that made it.
};

/// Null unless `shape` has a column of that name, and knows what it holds.
const TensorFacts* factsOf(const Shape& shape, std::string_view name);
/// Those whose columns are still there, the latest first.
std::vector<const TensorFacts*> knownTensors(const Shape& shape);
/// For a column that has just been put into `shape`.
void describeTensor(Shape& shape, TensorFacts facts);

} // namespace millrace
