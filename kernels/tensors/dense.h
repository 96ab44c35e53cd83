#pragma once

#include "kernels/table.h"
#include "kernels/tensors/steps/elements.h"

namespace millrace {

/// "float32", "uint8" and so on.
std::string_view elementName(Element element);

/// What one row of a tensor holds.
struct TensorType {
    Element element = Element::Float32;
    std::vector<int32_t> dims; ///< -1 where the rows may differ.

    /// The most that a row may hold.
    static constexpr int64_t mostItems = 1 << 27;

    bool fixed() const;
    /// Of a fixed type. Anything above `mostItems` counts as just above it.
    int64_t items() const;
    size_t bytes() const { return items() * elementBytes(element); }
    /// In a Tensor column.
    size_t columnBytes() const { return sizeof(TensorHeader) + (bytes() + 7) / 8 * 8; }
    TensorHeader header() const;
    /// `float32[3, 224, 224]`.
    std::string text() const;
    bool operator==(const TensorType&) const = default;
};

/// Tensors of one fixed type, end to end in a device's memory, with nothing between them.
struct Dense {
    TensorType type;
    int32_t rows = 0;
    Buffer values;
};

/// One value of a Tensor column, on the host. It views the cell.
struct TensorCell {
    explicit TensorCell(std::string_view cell);

    double real(int64_t index) const { return loadReal(type.element, items, index); }

    TensorType type;
    const void* items = nullptr;
};

/// A value for a Tensor column. `items` has the bytes of `type`.
std::string tensorCell(const TensorType& type, const void* items);

} // namespace millrace
