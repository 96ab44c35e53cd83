// Filter, repeat and gather differ only in how they choose rows; take() moves them.
#include "kernels/cuda/columns/operations.h"
#include "kernels/cuda/columns/views.cuh"
#include "kernels/cuda/columns/warp_totals.cuh"

#include <algorithm>
#include <numeric>

namespace millrace::cuda {
namespace {

// A launch costs more than a small batch's work, so one launch moves many columns.
struct ColumnPairs {
    static constexpr int most = 16;
    ColumnView from[most];
    ColumnWriter to[most];
};

// Text gets its lengths in place of offsets.
__global__ void takeValues(ColumnPairs pairs, const int32_t* sources, RowsView rows, WarpTotals lengths) {
    const ColumnView from = pairs.from[blockIdx.y];
    const ColumnWriter to = pairs.to[blockIdx.y];
    const uint32_t row = threadIndex();
    const bool live = row < rows.count();
    const int32_t source = live ? sources[row] : -1;
    const bool valid = source >= 0 && from.valid(source);
    if (hasOffsets(to.type)) {
        const int32_t length = valid ? from.text(source).length : 0;
        if (row <= rows.capacity)
            to.offsets[row] = length;
        lengths.note(blockIdx.y, length);
    } else if (live) {
        to.setWord(row, valid ? from.word(source) : 0);
    }
    to.setValid(row, rows.capacity, valid);
}

// In 64 bits, since the lengths may add up to more than offsets can hold.
__global__ void sumLengths(const int32_t* lengths, uint32_t count, uint64_t* total) {
    const uint32_t row = threadIndex();
    uint64_t sum = row < count ? lengths[row] : 0;
    for (int distance = warpThreads / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(wholeWarp, sum, distance);
    if (laneIndex() == 0 && sum != 0)
        atomicAdd(atomicWord(total), sum);
}

__global__ void takeTexts(ColumnPairs pairs, const int32_t* sources, uint32_t capacity, WarpTotals lengths) {
    const ColumnView from = pairs.from[blockIdx.y];
    const ColumnWriter to = pairs.to[blockIdx.y];
    const uint32_t row = threadIndex();
    const int32_t length = row < capacity ? to.offsets[row] : 0;
    const int32_t start = lengths.sumBefore(blockIdx.y, length);
    if (row <= capacity)
        to.offsets[row] = start;
    copyTexts(static_cast<uint8_t*>(to.values), start, static_cast<const uint8_t*>(from.values),
              length > 0 ? from.offsets[sources[row]] : 0, length);
}

__device__ int32_t keptHere(const ColumnView& keep, const RowsView& rows) {
    const uint32_t row = threadIndex();
    return row < rows.count() && keep.valid(row) && keep.word(row) != 0 ? 1 : 0;
}

__global__ void countKept(ColumnView keep, RowsView rows, WarpTotals kept) {
    kept.note(0, keptHere(keep, rows));
}

__global__ void chooseKept(ColumnView keep, RowsView rows, WarpTotals kept, int32_t* sources,
                           int32_t* count) {
    const int32_t here = keptHere(keep, rows);
    const int32_t place = kept.sumBefore(0, here);
    if (here != 0)
        sources[place] = static_cast<int32_t>(threadIndex());
    if (threadIndex() + 1 == rows.capacity)
        *count = place + here;
}

__global__ void chooseRepeated(RowsView rows, uint32_t times, int32_t* sources, uint32_t* count) {
    const uint32_t row = threadIndex();
    if (row < rows.capacity * times)
        sources[row] = static_cast<int32_t>(row / times);
    if (row == 0 && count != nullptr)
        *count = rows.count() * times;
}

__global__ void chooseIndexed(ColumnView indices, RowsView rows, int32_t* sources) {
    const uint32_t row = threadIndex();
    if (row < rows.count())
        sources[row] = indices.valid(row) ? static_cast<int32_t>(indices.integer(row)) : -1;
}

size_t textBound(const Context& context, const Column& from, const Column& to, const Selection& selection) {
    if (selection.copies && from.values.bytes() * *selection.copies < INT32_MAX)
        return from.values.bytes() * *selection.copies;
    const Buffer total = context.allocate<uint64_t>(1);
    context.fill(total, 0);
    launch(context, sumLengths, selection.rows.capacity, to.offsets.as<int32_t>(), selection.rows.capacity,
           total.as<uint64_t>());
    return checkedSize(context.read(total.as<uint64_t>()), "bytes of text");
}

/// At most ColumnPairs::most columns, of which those with offsets come first.
void takeColumns(const Context& context, const Table& table, const Selection& selection,
                 std::span<const size_t> columns, Table& result) {
    const int32_t capacity = selection.rows.capacity;
    const auto* sources = selection.sources.as<int32_t>();
    ColumnPairs pairs;
    int paired = 0;
    int texts = 0;
    for (const size_t index : columns) {
        const Column& from = table.columns[index];
        result.columns[index] =
            allocateColumn(context, from.name, from.type, capacity, from.validity || selection.addsNulls);
        pairs.from[paired] = ColumnView(from);
        pairs.to[paired++] = ColumnWriter(result.columns[index]);
        texts += hasOffsets(from.type) ? 1 : 0;
    }
    const uint32_t warps = WarpTotals::warpsFor(capacity + 1);
    const Buffer totals = context.allocate<int32_t>(size_t{warps} * texts);
    WarpTotals lengths{totals.as<int32_t>(), warps};
    launchLayers(context, takeValues, capacity + 1, paired, pairs, sources, RowsView(selection.rows),
                 lengths);
    for (int text = 0; text < texts; ++text) {
        Column& to = result.columns[columns[text]];
        to.values = context.allocate(textBound(context, table.columns[columns[text]], to, selection));
        pairs.to[text] = ColumnWriter(to);
    }
    lengths.prepare(context, texts);
    launchLayers(context, takeTexts, capacity + 1, texts, pairs, sources, capacity, lengths);
}

} // namespace

Table take(const Context& context, const Table& table, const Selection& selection) {
    Table result{selection.rows, std::vector<Column>(table.columns.size())};
    std::vector<size_t> order(table.columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(),
                          [&](size_t index) { return hasOffsets(table.columns[index].type); });
    for (size_t first = 0; first < order.size(); first += ColumnPairs::most)
        takeColumns(context, table, selection,
                    {&order[first], std::min<size_t>(ColumnPairs::most, order.size() - first)}, result);
    return result;
}

Table filter(const Context& context, const Table& table, const Column& keep) {
    const int32_t capacity = table.rows.capacity;
    if (capacity == 0)
        return table;
    const uint32_t warps = WarpTotals::warpsFor(capacity);
    const Buffer totals = context.allocate<int32_t>(warps);
    WarpTotals counts{totals.as<int32_t>(), warps};
    Selection kept{{capacity, context.allocate<int32_t>(1)}, context.allocate<int32_t>(capacity), false, 1};
    launch(context, countKept, capacity, ColumnView(keep), RowsView(table.rows), counts);
    counts.prepare(context, 1);
    launch(context, chooseKept, capacity, ColumnView(keep), RowsView(table.rows), counts,
           kept.sources.as<int32_t>(), kept.rows.exact.as<int32_t>());
    // So one wait gives the host the counts of all of a batch's filters.
    kept.rows.fetched = context.fetch(kept.rows.exact.as<void>(), sizeof(int32_t));
    return take(context, table, kept);
}

Table repeat(const Context& context, const Table& table, int32_t times) {
    if (times == 1)
        return table;
    const int32_t capacity = checkedSize(static_cast<size_t>(table.rows.capacity) * times, "rows");
    Selection repeated{{capacity}, context.allocate<int32_t>(capacity), false, times};
    if (table.rows.exact && capacity > 0)
        repeated.rows.exact = context.allocate<int32_t>(1);
    launch(context, chooseRepeated, capacity, RowsView(table.rows), times, repeated.sources.as<int32_t>(),
           repeated.rows.exact.as<uint32_t>());
    return take(context, table, repeated);
}

Table gather(const Context& context, const Table& table, const Column& indices, const RowCount& rows) {
    const Selection indexed{rows, context.allocate<int32_t>(rows.capacity),
                            static_cast<bool>(indices.validity)};
    launch(context, chooseIndexed, rows.capacity, ColumnView(indices), RowsView(rows),
           indexed.sources.as<int32_t>());
    return take(context, table, indexed);
}

} // namespace millrace::cuda
