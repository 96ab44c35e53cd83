#pragma once

#include "kernels/tensors/steps/elements.h"

// Between columns and the dense blocks that libraries take.

namespace millrace::steps {

/// Copies a column into part of each row of a block.
struct Pack {
    Element from;
    const void* values;
    const int32_t* offsets; ///< Null for a column of one number a row.
    Element to;
    void* block;
    int64_t rowItems;
    int64_t first;

    MILLRACE_ROW void operator()(int32_t row, int32_t item) const {
        const void* source = offsets != nullptr ? &headerAt(values, offsets, row) + 1 : values;
        convertElement(from, source, offsets != nullptr ? item : row, to, block,
                       row * rowItems + first + item);
    }
};

/// Makes a Tensor column of a block. The items of a row include its padding.
struct Unpack {
    TensorHeader header;
    const void* block;
    int32_t rowItems;
    int32_t rowBytes; ///< In the column.
    void* values;
    int32_t* offsets;

    MILLRACE_ROW void operator()(int32_t row, int32_t item) const {
        auto* start = reinterpret_cast<TensorHeader*>(static_cast<char*>(values) + int64_t{row} * rowBytes);
        if (item == 0) {
            *start = header;
            offsets[row + 1] = (row + 1) * rowBytes;
            if (row == 0)
                offsets[0] = 0;
        }
        if (item < rowItems)
            convertElement(header.element, block, int64_t{row} * rowItems + item, header.element, start + 1,
                           item);
        else
            storeReal(header.element, start + 1, item, 0);
    }
};

/// Makes a column of one item of each row of a block.
struct TakeItem {
    Element from;
    const void* block;
    int64_t rowItems;
    int64_t index;
    Element to;
    void* values;

    MILLRACE_ROW void operator()(int32_t row, int32_t /*item*/) const {
        convertElement(from, block, row * rowItems + index, to, values, row);
    }
};

} // namespace millrace::steps
