#pragma once

#include "kernels/libraries/onnx.h"

namespace millrace {

/// How the rows of a stream go through a model.
struct ModelCall {
    struct Port {
        std::string name;
        onnx::Kind kind = onnx::Kind::Numbers;
        TensorType type;     ///< Of one row. Fixed.
        bool batched = true; ///< It has an axis for the rows before those. If not, `batch` is 1.

        onnx::Argument argument(int32_t rows) const;
    };

    std::vector<Port> inputs;
    std::vector<Port> outputs;
    int32_t batch = 0; ///< The rows that each call must have, or 0 for any number.
};

/// The rows of one port: numbers on the device, or text on the host.
struct ModelValue {
    Dense numbers{};
    std::vector<std::string> texts{};
};

/// One value for each output. Where the session is not on the unit's GPU, the numbers go by way of the host.
/// Waits. Throws as the session does.
std::vector<ModelValue> callModel(TensorUnit& unit, onnx::Session& session, const ModelCall& call,
                                  std::span<const ModelValue> inputs, int32_t rows);

} // namespace millrace
