#pragma once

#include "pipeline/plan/stage_plan.h"
#include "pipeline/plan/table_tools.h"

namespace millrace {

/// A few small messages can stand for gigabytes of tensors, so a stage makes only about this much at once.
constexpr size_t mostTensorBytes = 64 << 20;

/// Leaves the batch with an exact count, and with as many rows as make `mostTensorBytes`. The rest come in a
/// step of their own. A snapshot stays whole. Waits.
void takeAffordable(Batch& batch, size_t bytesOfRow, bool snapshots, Device& device);

/// The rows in which no operand is null. Kernels and libraries see only those, and the others get nulls.
class PresentRows {
public:
    /// The count of `operands` is exact. Waits if any may be null.
    PresentRows(Device& device, const Table& operands);

    int32_t count() const { return present_.rows.capacity; }
    const Column& operator[](size_t operand) const { return present_.columns[operand]; }
    /// For each row, its place among those that are present, or -1.
    const std::vector<int32_t>& places() const { return places_; }

    /// Puts `fields` into `table`, which has all the rows. `make` gives their values for the present rows,
    /// and is not called if there are none.
    void fill(Table& table, std::span<const Field> fields,
              const std::function<std::vector<Column>()>& make) const;

private:
    Device& device_;
    Table present_;
    std::vector<int32_t> places_;
};

/// The rows of `table` at `places`, where -1 gives a row of nulls.
Table rowsAt(Device& device, const Table& table, std::span<const int32_t> places);
/// Validity words, with the bits of the rows in which no column is null. Waits if any may be.
std::vector<uint32_t> presence(Device& device, std::span<const Column> columns, int32_t rows);

} // namespace millrace
