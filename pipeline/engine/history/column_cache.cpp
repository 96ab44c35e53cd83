#include "pipeline/engine/history/column_cache.h"

#include <utility>

namespace millrace {
namespace {

/// What a column costs beside its values, which is most of it in a batch of one message.
constexpr size_t columnOverhead = 512;

size_t bytesOf(const Table& table) {
    size_t bytes = columnOverhead;
    for (const Column& column : table.columns)
        bytes += columnOverhead + column.values.bytes() + column.validity.bytes() + column.offsets.bytes();
    return bytes;
}

} // namespace

void ColumnCache::keep(const FedBatch& batch, std::shared_ptr<const DecodePlan> plan, const Table& rows) {
    if (limit_ == 0)
        return;
    Entry entry{std::move(plan), rows, bytesOf(rows)};
    bytes_ += entry.bytes;
    bytes_ -= std::exchange(entries_[batch.number], std::move(entry)).bytes;
    setLimit(limit_);
}

const Table* ColumnCache::find(const FedBatch& batch) const {
    const auto found = entries_.find(batch.number);
    if (found == entries_.end())
        return nullptr;
    const auto wanted = batch.feed->decodePlan.load();
    const Entry& entry = found->second;
    return entry.plan == wanted || entry.plan->provides(*wanted) ? &entry.rows : nullptr;
}

void ColumnCache::dropBefore(int64_t number) {
    while (!entries_.empty() && entries_.begin()->first < number)
        dropOldest();
}

void ColumnCache::setLimit(size_t bytes) {
    limit_ = bytes;
    while (bytes_ > limit_)
        dropOldest();
}

void ColumnCache::dropOldest() {
    bytes_ -= entries_.begin()->second.bytes;
    entries_.erase(entries_.begin());
}

} // namespace millrace
