#include "kernels/cuda/columns/operations.h"
#include "kernels/cuda/columns/views.cuh"

namespace millrace::cuda {
namespace {

// A number that only the device knows: a table's rows or, with offsets, the bytes of one of its texts.
struct Question {
    RowsView rows;
    const int32_t* offsets;
};

__global__ void answerQuestions(const Question* questions, uint32_t count, int32_t* answers) {
    const uint32_t i = threadIndex();
    if (i >= count)
        return;
    const uint32_t rows = questions[i].rows.count();
    answers[i] = questions[i].offsets != nullptr ? questions[i].offsets[rows] : static_cast<int32_t>(rows);
}

// Warps line up with the target's validity words. The first may have been begun by the launch before.
__global__ void appendRows(ColumnView from, uint32_t count, ColumnWriter to, uint32_t firstRow,
                           int32_t firstByte) {
    const uint32_t target = firstRow / warpThreads * warpThreads + threadIndex();
    const uint32_t row = target - firstRow;
    const bool live = target >= firstRow && row < count;
    if (live && hasOffsets(to.type))
        to.offsets[target + 1] = firstByte + from.offsets[row + 1];
    else if (live)
        to.setWord(target, from.word(row));
    const bool valid = target < firstRow ? isValid(to.validity, target) : live && from.valid(row);
    to.setValid(target, firstRow + count, valid);
}

Column concatColumn(const Context& context, std::span<const Table> tables, std::span<const Extent> extents,
                    size_t index, int32_t rows) {
    bool nullable = false;
    size_t bytes = 0;
    for (size_t i = 0; i < tables.size(); ++i) {
        nullable = nullable || tables[i].columns[index].validity;
        bytes += extents[i].valueBytes[index];
    }
    const Column& first = tables.front().columns[index];
    Column result = allocateColumn(context, first.name, first.type, rows, nullable);
    if (hasOffsets(result.type)) {
        result.values = context.allocate(checkedSize(bytes, "bytes of text"));
        context.check(cudaMemsetAsync(result.offsets.as<void>(), 0, sizeof(int32_t), context.stream()),
                      "clearing memory");
    }
    int32_t row = 0;
    int32_t byte = 0;
    for (size_t i = 0; i < tables.size(); ++i) {
        const Column& column = tables[i].columns[index];
        const int32_t count = extents[i].rows;
        if (count == 0)
            continue;
        launch(context, appendRows, row % warpThreads + count, ColumnView(column), count,
               ColumnWriter(result), row, byte);
        row += count;
        if (hasOffsets(result.type)) {
            const size_t length = extents[i].valueBytes[index];
            context.copy(result.values.as<char>() + byte, column.values.as<void>(), length);
            byte += static_cast<int32_t>(length);
        }
    }
    return result;
}

} // namespace

std::vector<Extent> measure(const Context& context, std::span<const Table> tables) {
    std::vector<Question> questions;
    for (const Table& table : tables) {
        if (table.rows.capacity == 0)
            continue;
        if (table.rows.exact)
            questions.push_back({RowsView(table.rows), nullptr});
        for (const Column& column : table.columns)
            if (hasOffsets(column.type))
                questions.push_back({RowsView(table.rows), column.offsets.as<int32_t>()});
    }
    std::vector<int32_t> answers;
    if (!questions.empty()) {
        const auto count = static_cast<uint32_t>(questions.size());
        const Buffer asked = context.upload(questions.data(), count);
        const Buffer answered = context.allocate<int32_t>(count);
        launch(context, answerQuestions, count, asked.as<Question>(), count, answered.as<int32_t>());
        answers = context.read(answered.as<int32_t>(), count);
    }

    std::vector<Extent> extents;
    auto answer = answers.begin();
    for (const Table& table : tables) {
        Extent& extent = extents.emplace_back(Extent{0, std::vector<size_t>(table.columns.size())});
        if (table.rows.capacity == 0)
            continue;
        extent.rows = table.rows.exact ? *answer++ : table.rows.capacity;
        for (size_t i = 0; i < table.columns.size(); ++i) {
            const Type type = table.columns[i].type;
            extent.valueBytes[i] =
                hasOffsets(type) ? *answer++ : static_cast<size_t>(extent.rows) * valueBytes(type);
        }
    }
    return extents;
}

Table concat(const Context& context, std::span<const Table> tables) {
    return concat(context, tables, measure(context, tables));
}

Table concat(const Context& context, std::span<const Table> tables, const std::vector<Extent>& extents) {
    size_t rows = 0;
    for (const Extent& extent : extents)
        rows += extent.rows;
    Table result{{checkedSize(rows, "rows")}};
    for (size_t i = 0; i < tables.front().columns.size(); ++i)
        result.columns.push_back(concatColumn(context, tables, extents, i, result.rows.capacity));
    return result;
}

} // namespace millrace::cuda
