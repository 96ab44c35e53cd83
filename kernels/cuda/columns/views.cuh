#pragma once

// Columns as kernels see them: plain pointers, passed by value.

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/rows/order.h"

namespace millrace::cuda {

struct RowsView {
    uint32_t capacity;
    const uint32_t* exact;

    explicit RowsView(const RowCount& rows) : capacity(rows.capacity), exact(rows.exact.as<uint32_t>()) {}
    __device__ uint32_t count() const { return exact != nullptr ? min(*exact, capacity) : capacity; }
};

struct TextView {
    const uint8_t* bytes;
    int32_t length;
};

struct ColumnView {
    Type type = Type::Null;
    const void* values = nullptr;
    const uint32_t* validity = nullptr;
    const int32_t* offsets = nullptr;

    ColumnView() = default;
    explicit ColumnView(const Column& column)
        : type(column.type), values(column.values.as<void>()), validity(column.validity.as<uint32_t>()),
          offsets(column.offsets.as<int32_t>()) {}

    __device__ bool valid(uint32_t row) const { return isValid(validity, row); }
    __device__ uint64_t word(uint32_t row) const { return rows::loadWord(type, values, row); }
    __device__ int64_t integer(uint32_t row) const { return static_cast<const int64_t*>(values)[row]; }
    __device__ TextView text(uint32_t row) const {
        return {static_cast<const uint8_t*>(values) + offsets[row], offsets[row + 1] - offsets[row]};
    }
};

/// A column that a kernel fills.
struct ColumnWriter {
    Type type = Type::Null;
    void* values = nullptr;
    uint32_t* validity = nullptr;
    int32_t* offsets = nullptr;

    ColumnWriter() = default;
    explicit ColumnWriter(const Column& column)
        : type(column.type), values(column.values.as<void>()), validity(column.validity.as<uint32_t>()),
          offsets(column.offsets.as<int32_t>()) {}

    __device__ void setWord(uint32_t row, uint64_t word) const {
        if (type == Type::Bool)
            static_cast<uint8_t*>(values)[row] = static_cast<uint8_t>(word);
        else
            static_cast<uint64_t*>(values)[row] = word;
    }

    /// The whole warp calls this, with the 32 rows of one validity word, also those past `capacity`.
    __device__ void setValid(uint32_t row, uint32_t capacity, bool valid) const {
        if (validity == nullptr)
            return;
        const unsigned bits = __ballot_sync(wholeWarp, valid);
        if (laneIndex() == 0 && row < capacity)
            validity[row / warpThreads] = bits;
    }
};

/// Uninitialised, and without `values` if the type has offsets.
inline Column allocateColumn(const Context& context, std::string name, Type type, size_t rows,
                             bool nullable) {
    Column column{std::move(name), type};
    if (hasOffsets(type))
        column.offsets = context.allocate<int32_t>(rows + 1);
    else
        column.values = context.allocate(rows * valueBytes(type));
    if (nullable)
        column.validity = context.allocate<uint32_t>(validityWords(static_cast<int64_t>(rows)));
    return column;
}

/// The whole warp calls this, each lane with a text of its own, which goes where that of the lane below ends.
/// All lanes share the work, so that neighbours write neighbouring bytes.
__device__ inline void copyTexts(uint8_t* target, int32_t to, const uint8_t* source, uint32_t from,
                                 int32_t length) {
    if (__any_sync(wholeWarp, length > 4 * warpThreads)) {
        for (unsigned owners = __ballot_sync(wholeWarp, length > 0); owners != 0; owners &= owners - 1) {
            const int owner = __ffs(static_cast<int>(owners)) - 1;
            uint8_t* ownerTarget = target + __shfl_sync(wholeWarp, to, owner);
            const uint8_t* ownerSource = source + __shfl_sync(wholeWarp, from, owner);
            const uint32_t ownerLength = __shfl_sync(wholeWarp, length, owner);
            for (uint32_t i = laneIndex(); i < ownerLength; i += warpThreads)
                ownerTarget[i] = ownerSource[i];
        }
        return;
    }
    const uint32_t start = to;
    const uint32_t end = __shfl_sync(wholeWarp, start + length, warpThreads - 1);
    for (uint32_t first = __shfl_sync(wholeWarp, start, 0); first < end; first += warpThreads) {
        // A byte belongs to the last lane that starts at or before it.
        const uint32_t place = first + laneIndex();
        int owner = 0;
        for (int step = warpThreads / 2; step > 0; step /= 2)
            owner += __shfl_sync(wholeWarp, start, owner + step) <= place ? step : 0;
        const uint32_t origin = __shfl_sync(wholeWarp, from - start, owner) + place;
        if (place < end)
            target[place] = source[origin];
    }
}

} // namespace millrace::cuda
