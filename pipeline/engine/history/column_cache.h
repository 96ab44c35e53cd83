#pragma once

#include "kernels/table.h"
#include "pipeline/engine/intake/feed.h"

#include <map>

namespace millrace {

/// The decoded columns of history's batches, left on the device so that a replay need not decode again.
/// When it is full, the oldest batches go.
class ColumnCache {
public:
    /// `rows` are the whole of `batch`, decoded under `plan`.
    void keep(const FedBatch& batch, std::shared_ptr<const DecodePlan> plan, const Table& rows);
    /// Null unless it has what the feed's present plan would give. It may have more columns.
    const Table* find(const FedBatch& batch) const;

    /// Drops the batches that came before the one of this FedBatch::number.
    void dropBefore(int64_t number);
    void setLimit(size_t bytes);
    size_t bytes() const { return bytes_; }

private:
    struct Entry {
        std::shared_ptr<const DecodePlan> plan;
        Table rows;
        size_t bytes = 0;
    };

    void dropOldest();

    std::map<int64_t, Entry> entries_;
    size_t bytes_ = 0;
    size_t limit_ = 0;
};

} // namespace millrace
