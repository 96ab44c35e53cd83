#pragma once

#include "pipeline/engine/history/column_cache.h"

#include <deque>

namespace millrace {

/// The latest raw batches of all sources, in their one order, within a limit of bytes. A place in it is a
/// count of the run's messages.
class History {
public:
    explicit History(size_t limit) : limit_(limit) {}

    /// Gives the batch that will be added next its number and place.
    void enrol(FedBatch& batch);
    /// Drops the oldest to make room, but never the batch just added.
    void add(FedBatch batch);
    void setLimit(size_t bytes);
    void forget(const Feed& feed);
    /// Drops everything, and keeps nothing from now on.
    void close();
    /// Whether it still has every batch of the run.
    bool complete() const { return complete_; }

    const std::deque<FedBatch>& batches() const { return batches_; }
    /// The older batches of sources that fill a table, without which a replay would look nothing up, and the
    /// ends of other sources. They
    /// have a limit of their own, as great as that of the others.
    const std::deque<FedBatch>& spared() const { return spared_; }
    /// Those, and then batches().
    std::deque<FedBatch> all() const;
    ColumnCache& columns() { return columns_; }
    const ColumnCache& columns() const { return columns_; }
    int64_t messages() const { return messages_; }
    size_t bytes() const { return bytes_; }

    int64_t start() const { return batches_.empty() ? end_ : batches_.front().place; }
    int64_t end() const { return end_; }
    /// Where the batch with the next message after `place` ends.
    int64_t endOfBatchAfter(int64_t place) const;

private:
    void spare(FedBatch batch);
    void count(const RawBatch& batch, int sign);

    size_t limit_;
    std::deque<FedBatch> batches_;
    std::deque<FedBatch> spared_;
    size_t sparedBytes_ = 0;
    ColumnCache columns_;
    int64_t enrolled_ = 0;
    int64_t end_ = 0;
    int64_t messages_ = 0;
    size_t bytes_ = 0;
    bool complete_ = true;
};

} // namespace millrace
