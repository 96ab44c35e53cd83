#include "kernels/cpu/json.h"

#include "kernels/cpu/json_skeleton.h"
#include "kernels/cpu/rearrange.h"
#include "kernels/cpu/transfer.h"
#include "kernels/json/job.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace millrace::cpu {
namespace {

/// Fills a word for each row of each column. Gives the columns that each row has.
[[gnu::flatten]] std::vector<uint64_t> scanAll(const json::Job& job, const Table& table,
                                               std::vector<int32_t>& referred) {
    std::array<uint64_t*, json::Layout::mostColumns> words{};
    for (size_t index = 0; index < table.columns.size(); ++index)
        words[index] = table.columns[index].values.as<uint64_t>();
    const json::LayoutView layout = job.layout.view();
    std::vector<uint64_t> present(job.messages());
    JsonSkeleton skeleton;
    int32_t misses = 0;
    int32_t learnAt = 0;
    for (int32_t row = 0; row < job.messages(); ++row) {
        const rows::Text message{&job.bytes[job.offsets[row]],
                                 static_cast<int32_t>(job.offsets[row + 1] - job.offsets[row])};
        const auto store = [&words, row](int column, Type, uint64_t bits) { words[column][row] = bits; };
        // Where shapes vary, trying the skeleton first costs more than it saves.
        const bool alike = misses < 64 || 4 * misses < 3 * row;
        if (json::CellTaker<decltype(store)> take{message.data, store};
            alike && skeleton.fits(message, take)) {
            present[row] = take.present;
            continue;
        }
        ++misses;
        json::CellTaker<decltype(store)> take{message.data, store};
        if (!scanMessage(layout, message, take)) {
            referred.push_back(row);
            continue;
        }
        present[row] = take.present;
        if (alike && misses > learnAt) {
            skeleton.learn(layout, message);
            learnAt = 2 * misses;
        }
    }
    return present;
}

void markNulls(Column& column, size_t index, std::span<const uint64_t> present, const Memory& memory) {
    std::vector<uint32_t> validity(validityWords(std::ssize(present)));
    for (size_t row = 0; row < present.size(); ++row) {
        const uint64_t valid = present[row] >> index & 1;
        validity[row / 32] |= static_cast<uint32_t>(valid << row % 32);
        if (valid == 0)
            column.values.as<uint64_t>()[row] = 0;
    }
    column.validity = memory.adopt(std::move(validity));
}

void narrowToBytes(Column& column, size_t rows, const Memory& memory) {
    const Buffer words = column.values;
    column.values = memory.allocate(rows);
    std::copy_n(words.as<const uint64_t>(), rows, column.values.as<uint8_t>());
}

void packTexts(Column& column, const json::Job& job, const Memory& memory) {
    const Buffer words = column.values;
    const std::span cells(words.as<const json::TextCell>(), job.messages());
    column.offsets = memory.allocate((cells.size() + 1) * sizeof(int32_t));
    auto* offsets = column.offsets.as<int32_t>();
    offsets[0] = 0;
    for (size_t row = 0; row < cells.size(); ++row)
        offsets[row + 1] = offsets[row] + cells[row].size();

    // Short text is copied as one fixed block, which the next row overwrites in part.
    constexpr int32_t block = 16;
    column.values = memory.allocate(offsets[cells.size()] + block);
    for (size_t row = 0; row < cells.size(); ++row) {
        const char* from = &job.bytes[job.offsets[row] + cells[row].start()];
        char* to = column.values.as<char>() + offsets[row];
        if (cells[row].escaped())
            json::unescape(from, {to, 0}, cells[row].size());
        else if (cells[row].size() <= block)
            std::memcpy(to, from, block);
        else
            std::memcpy(to, from, cells[row].size());
    }
}

} // namespace

Table decodeJson(const json::Job& job, const Memory& memory) {
    Table table{{job.messages()}};
    for (const Field& field : job.layout.columns())
        table.columns.push_back({field.name, field.type, memory.allocate(job.messages() * sizeof(uint64_t))});
    std::vector<int32_t> referred;
    const std::vector<uint64_t> present = scanAll(job, table, referred);

    uint64_t everywhere = ~uint64_t{0};
    for (const uint64_t found : present)
        everywhere &= found;
    for (size_t index = 0; index < table.columns.size(); ++index) {
        Column& column = table.columns[index];
        if ((everywhere >> index & 1) == 0)
            markNulls(column, index, present, memory);
        if (column.type == Type::Bool)
            narrowToBytes(column, present.size(), memory);
        else if (column.type == Type::String)
            packTexts(column, job, memory);
    }
    if (referred.empty())
        return table;

    json::HostRows rest = job.decodeOnHost(referred);
    Table decoded{{rest.table.rows}};
    for (HostColumn& column : rest.table.columns)
        decoded.columns.push_back(adoptColumn(std::move(column), memory));
    Workers alone(1);
    return take(concat(std::array{table, decoded}, memory), rest.order, memory, alone);
}

} // namespace millrace::cpu
