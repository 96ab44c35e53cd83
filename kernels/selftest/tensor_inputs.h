#pragma once

#include "kernels/selftest/inputs.h"
#include "kernels/tensors/operations.h"

namespace millrace::selftest {

/// A Dense that is not yet on a device.
struct HostDense {
    /// Evenly spread from `low` up to `high`, as far as the element type allows.
    HostDense(Inputs& inputs, const TensorType& type, int32_t rows, double low, double high)
        : type(type), rows(rows), words((rows * type.bytes() + 7) / 8) {
        const HostColumn values = inputs.reals(static_cast<int32_t>(rows * type.items()), low, high);
        for (int32_t index = 0; index < values.rows; ++index)
            storeReal(type.element, words.data(), index, values.real(index));
    }

    Dense on(Device& device) const { return {type, rows, device.tensors().writeAll(words)}; }

    TensorType type;
    int32_t rows;
    std::vector<uint64_t> words;
};

/// Its sizes, and then every item, as one column of floats.
inline HostTable itemsOf(Device& device, const Dense& block) {
    const Buffer values = device.tensors().read(block.values);
    HostColumn items("", Type::Float64);
    for (const int32_t size : block.type.dims)
        items.appendReal(size);
    for (int64_t index = 0; index < block.rows * block.type.items(); ++index)
        items.appendReal(loadReal(block.type.element, values.as<void>(), index));
    return tableOf({items});
}

} // namespace millrace::selftest
