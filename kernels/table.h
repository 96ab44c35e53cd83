#pragma once

#include "kernels/value.h"

#include <memory>
#include <vector>

namespace millrace {

/// Shared memory on the device that made it. Only that device may look inside. Never changed once an
/// operation has returned it. It may be dropped on any thread, also while work on it is still queued.
class Buffer {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<void> memory, size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

    template <class T>
    T* as() const {
        return static_cast<T*>(memory_.get());
    }
    size_t bytes() const { return bytes_; }
    explicit operator bool() const { return memory_ != nullptr; }

private:
    std::shared_ptr<void> memory_;
    size_t bytes_ = 0;
};

/// A number of rows that the host may know only by an upper bound.
struct RowCount {
    int32_t capacity = 0;
    Buffer exact;   ///< One int32 on the device. If absent, `capacity` is exact.
    Buffer fetched; ///< Host memory to which a copy of `exact` is already queued. May be absent.
};

/// Arrow's layout. Rows past the exact count hold anything, as do the values of null rows; the offsets of
/// a null row are in order.
struct Column {
    std::string name;
    Type type = Type::Null;
    Buffer values;   ///< With offsets, its size is an upper bound of the bytes in use.
    Buffer validity; ///< One bit a row in uint32 words, set if valid. Absent if no row is null.
    Buffer offsets;  ///< `rows + 1` int32 places in `values`, from 0.
};

struct Table {
    RowCount rows;
    std::vector<Column> columns;

    /// Null if there is none of that name.
    const Column* find(std::string_view name) const {
        for (const Column& column : columns)
            if (column.name == name)
                return &column;
        return nullptr;
    }
};

} // namespace millrace
