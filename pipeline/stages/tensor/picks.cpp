#include "pipeline/stages/tensor/picks.h"

#include <algorithm>

namespace millrace {
namespace {

/// Hidden columns may be whole images, so they are copied only for a stage that names them.
Table copiedOf(Table rows, std::span<const Field> replaced, const Needs& wanted, const Shape& output) {
    std::erase_if(rows.columns, [&](const Column& column) {
        const bool hidden = std::ranges::count(output.hidden, column.name, &Field::name) > 0;
        return std::ranges::count(replaced, column.name, &Field::name) > 0 ||
               !(hidden ? wanted.names.contains(column.name) : wanted.has(column.name));
    });
    return rows;
}

} // namespace

size_t bytesOfPick(const Table& rows, const Needs& wanted, const Shape& output) {
    constexpr size_t own = 100;
    return own + textBytes(copiedOf(rows, {}, wanted, output)) / std::max(rows.rows.capacity, 1);
}

Table spreadPicks(const Table& rows, const PresentRows& present, const Picks& picks,
                  std::span<const Field> fields, bool keepEmpty, const StageContext& context,
                  const Shape& output) {
    Device& device = context.device;
    const HostColumn kinds =
        present.count() > 0 ? device.download(columnsOf(picks.table, 0, 1)).columns[0] : HostColumn();
    std::vector<int32_t> origins;
    std::vector<int32_t> chosen;
    HostColumn labels("label", Type::String);
    HostColumn ranks("rank", Type::Int64);
    for (int32_t row = 0; row < rows.rows.capacity; ++row) {
        const int32_t first = present.places()[row] * picks.most;
        int32_t rank = 0;
        for (; first >= 0 && rank < picks.most && kinds.integer(first + rank) >= 0; ++rank) {
            const int64_t kind = kinds.integer(first + rank);
            chosen.push_back(first + rank);
            labels.appendText(picks.labels != nullptr ? picks.labels->at(kind) : std::to_string(kind));
            ranks.appendInteger(rank + 1);
        }
        if (rank == 0 && keepEmpty) {
            chosen.push_back(-1);
            labels.appendNull();
            ranks.appendNull();
        }
        origins.resize(chosen.size(), row);
    }
    const bool oneEach = keepEmpty && picks.most == 1;
    Table result = oneEach ? rows : rowsAt(device, copiedOf(rows, fields, context.wanted, output), origins);
    Table made = present.count() > 0 ? rowsAt(device, picks.table, chosen) : Table{result.rows};
    for (Column& column : device.upload({labels.rows, {labels, ranks}}).columns)
        made.columns.push_back(std::move(column));
    for (Column& column : conform(device, made, fields).columns)
        putColumn(result, std::move(column));
    return result;
}

} // namespace millrace
