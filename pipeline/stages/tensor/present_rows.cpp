#include "pipeline/stages/tensor/present_rows.h"

#include "kernels/tensors/tensor_unit.h"
#include "pipeline/stages/text/learned_columns.h"

#include <algorithm>

namespace millrace {

std::vector<uint32_t> presence(Device& device, std::span<const Column> columns, int32_t rows) {
    std::vector<uint32_t> words(validityWords(rows), ~0U);
    for (const Column& column : columns) {
        if (column.type == Type::Null)
            return std::vector<uint32_t>(words.size());
        if (column.validity && rows > 0) {
            const Buffer own = device.tensors().read(column.validity);
            std::transform(words.begin(), words.end(), own.as<uint32_t>(), words.begin(), std::bit_and());
        }
    }
    return words;
}

void takeAffordable(Batch& batch, size_t bytesOfRow, bool snapshots, Device& device) {
    const int32_t count = device.count(batch.rows->rows);
    const size_t affordable = std::max<size_t>(1, mostTensorBytes / std::max<size_t>(1, bytesOfRow));
    stopAfter(batch, snapshots ? count : static_cast<int32_t>(std::min<size_t>(count, affordable)), count, {},
              false, device);
}

PresentRows::PresentRows(Device& device, const Table& operands)
    : device_(device), present_(operands), places_(operands.rows.capacity, -1) {
    const std::vector<uint32_t> words = presence(device, operands.columns, operands.rows.capacity);
    std::vector<int32_t> rows;
    for (int32_t row = 0; row < operands.rows.capacity; ++row)
        if (isValid(words.data(), row)) {
            places_[row] = static_cast<int32_t>(rows.size());
            rows.push_back(row);
        }
    if (rows.size() < places_.size())
        present_ = rows.empty() ? Table() : rowsAt(device, operands, rows);
}

void PresentRows::fill(Table& table, std::span<const Field> fields,
                       const std::function<std::vector<Column>()>& make) const {
    Table made = count() > 0 ? Table{present_.rows, make()} : conform(device_, {table.rows}, fields);
    if (count() > 0 && count() < std::ssize(places_))
        made = rowsAt(device_, made, places_);
    for (size_t index = 0; index < fields.size(); ++index)
        putColumn(table, renamed(made.columns[index], fields[index].name));
}

Table rowsAt(Device& device, const Table& table, std::span<const int32_t> places) {
    HostColumn indices("", Type::Int64, static_cast<int32_t>(places.size()));
    for (const int32_t place : places) {
        if (place < 0)
            indices.appendNull();
        else
            indices.appendInteger(place);
    }
    const Table uploaded = device.upload({indices.rows, {indices}});
    return device.gather(table, uploaded.columns[0], uploaded.rows);
}

} // namespace millrace
