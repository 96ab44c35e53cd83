// By the first key, and then each run of equal values by the next. Later passes so work on rows that fit the
// cache.
#include "kernels/cpu/rearrange.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace millrace::cpu {
namespace {

struct KeyedRow {
    uint64_t word;
    int32_t row;
};

/// Only over the bits in which the words differ from the least, which are few for times and ids.
void radixSort(std::vector<KeyedRow>& rows) {
    constexpr int digitBits = 11;
    constexpr uint64_t digitMask = (1U << digitBits) - 1;
    const uint64_t least = std::ranges::min(rows, {}, &KeyedRow::word).word;
    const uint64_t range = std::ranges::max(rows, {}, &KeyedRow::word).word - least;
    std::vector<KeyedRow> other(rows.size());
    for (int shift = 0; shift < 64 && range >> shift != 0; shift += digitBits) {
        std::array<int32_t, digitMask + 1> places{};
        for (const KeyedRow& row : rows)
            ++places[(row.word - least) >> shift & digitMask];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
        for (const KeyedRow& row : rows)
            other[places[(row.word - least) >> shift & digitMask]++] = row;
        rows.swap(other);
    }
}

/// Stably, by `wordOf(row)`. Gives the words in their new order.
template <class WordOf>
std::vector<KeyedRow> sortByWords(std::span<int32_t> indices, bool descending, WordOf wordOf) {
    constexpr size_t leastForRadix = 512;
    std::vector<KeyedRow> keyed;
    keyed.reserve(indices.size());
    for (const int32_t row : indices)
        keyed.push_back({descending ? ~wordOf(row) : wordOf(row), row});
    if (std::ranges::is_sorted(keyed, {}, &KeyedRow::word))
        return keyed;
    if (keyed.size() < leastForRadix)
        std::ranges::stable_sort(keyed, {}, &KeyedRow::word);
    else
        radixSort(keyed);
    std::ranges::transform(keyed, indices.begin(), &KeyedRow::row);
    return keyed;
}

/// Texts that agree in their first `depth` bytes. It sorts by the next few as a word, and then each run of
/// equal words by the rest, so that a text is fetched a few times and not at every comparison.
void sortTexts(const Column& column, bool descending, std::span<int32_t> indices, size_t depth) {
    constexpr size_t bytesInWord = 7;
    const auto rest = [&](int32_t row) { return textAt(column, row).substr(depth); };
    if (indices.size() <= 16) {
        // std::stable_sort would allocate for each of millions of short runs.
        const auto before = [&](int32_t a, int32_t b) {
            return descending ? rest(b) < rest(a) : rest(a) < rest(b);
        };
        for (auto next = indices.begin(); next != indices.end(); ++next)
            std::rotate(std::upper_bound(indices.begin(), next, *next, before), next, next + 1);
        return;
    }
    if (depth > 8 * bytesInWord) {
        if (descending)
            std::ranges::stable_sort(indices, std::greater(), rest);
        else
            std::ranges::stable_sort(indices, {}, rest);
        return;
    }
    // The last byte has the size, which puts a text before itself with a zero added.
    const std::vector<KeyedRow> keyed = sortByWords(indices, descending, [&](int32_t row) {
        const std::string_view text = rest(row);
        uint64_t word = std::min(text.size(), bytesInWord + 1);
        for (size_t at = 0; at < std::min(text.size(), bytesInWord); ++at)
            word |= uint64_t{static_cast<uint8_t>(text[at])} << 8 * (bytesInWord - at);
        return word;
    });
    for (size_t begin = 0, end = 0; begin < keyed.size(); begin = end) {
        while (end < keyed.size() && keyed[end].word == keyed[begin].word)
            ++end;
        const auto size = static_cast<uint8_t>(descending ? ~keyed[begin].word : keyed[begin].word);
        if (end - begin > 1 && size > bytesInWord)
            sortTexts(column, descending, indices.subspan(begin, end - begin), depth + bytesInWord);
    }
}

uint64_t wordAt(const Column& column, int32_t row) {
    return rows::orderWord(column.type, rows::loadWord(column.type, column.values.as<void>(), row));
}

void sortBy(const Table& table, std::span<const SortKey> keys, std::span<int32_t> indices) {
    if (keys.empty() || indices.size() < 2)
        return;
    const Column& column = table.columns[keys.front().column];
    if (const auto* validity = column.validity.as<const uint32_t>()) {
        const auto nulls =
            std::ranges::stable_partition(indices, [&](int32_t row) { return isValid(validity, row); });
        sortBy(table, keys.subspan(1), nulls);
        indices = indices.first(indices.size() - nulls.size());
    }
    if (hasOffsets(column.type))
        sortTexts(column, keys.front().descending, indices, 0);
    else
        sortByWords(indices, keys.front().descending, [&](int32_t row) { return wordAt(column, row); });
    const auto same = [&](int32_t a, int32_t b) {
        return hasOffsets(column.type) ? textAt(column, a) == textAt(column, b)
                                       : wordAt(column, a) == wordAt(column, b);
    };
    for (size_t begin = 0, end = 0; keys.size() > 1 && begin < indices.size(); begin = end) {
        for (++end; end < indices.size() && same(indices[begin], indices[end]);)
            ++end;
        sortBy(table, keys.subspan(1), indices.subspan(begin, end - begin));
    }
}

} // namespace

std::vector<int32_t> sortedRows(const Table& table, std::span<const SortKey> keys) {
    std::vector<int32_t> indices(table.rows.capacity);
    std::iota(indices.begin(), indices.end(), 0);
    sortBy(table, keys, indices);
    return indices;
}

} // namespace millrace::cpu
