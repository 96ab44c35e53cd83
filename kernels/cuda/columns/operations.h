#pragma once

// The stateless operations of Device, which has their contracts.

#include "kernels/cuda/runtime/context.h"
#include "kernels/device.h"

#include <optional>

namespace millrace::cuda {

Table upload(const Context& context, const HostTable& table);
HostTable download(const Context& context, const Table& table);
Table filter(const Context& context, const Table& table, const Column& keep);
Table repeat(const Context& context, const Table& table, int32_t times);
Table gather(const Context& context, const Table& table, const Column& indices, const RowCount& rows);
Table concat(const Context& context, std::span<const Table> tables);
Table sort(const Context& context, const Table& table, std::span<const SortKey> keys);

/// Which row of a table each row of a new one comes from.
struct Selection {
    RowCount rows;
    Buffer sources;                ///< int32. A negative one gives a row of nulls.
    bool addsNulls = false;        ///< Whether any may be negative.
    std::optional<int32_t> copies; ///< How often at most a row is taken. Without it, sizing text waits.
};

Table take(const Context& context, const Table& table, const Selection& selection);

/// The true size of a table.
struct Extent {
    int32_t rows = 0;
    std::vector<size_t> valueBytes; ///< For each column.
};

/// Waits once, and only if the host does not know.
std::vector<Extent> measure(const Context& context, std::span<const Table> tables);

/// Does not wait.
Table concat(const Context& context, std::span<const Table> tables, const std::vector<Extent>& extents);

/// Returns `size`, or throws DeviceError if it is too great for int32 offsets. `unit` is plural.
int32_t checkedSize(size_t size, const char* unit);

/// Sorts uint64 `keys` by their lowest `bits` bits, stably, and the int32 `rows` along with them. Replaces
/// both buffers, and spoils the old ones.
void sortPairs(const Context& context, Buffer& keys, Buffer& rows, int32_t count, int bits);

} // namespace millrace::cuda
