#pragma once

#include "pipeline/engine/history/column_cache.h"
#include "pipeline/engine/intake/decode_pool.h"

namespace millrace {

/// Batches of history in their order, decoded a little ahead of their turn unless their columns are kept.
class Playback {
public:
    Playback(DecodePool& pool, const ColumnCache& columns) : pool_(pool), columns_(columns) {}

    void append(const FedBatch& batch) { waiting_.push_back(batch); }
    /// The next batch, if it is ready.
    std::shared_ptr<DecodeJob> pop();
    bool empty() const { return waiting_.empty() && decoding_.empty(); }
    void clear();

private:
    DecodePool& pool_;
    const ColumnCache& columns_;
    std::deque<FedBatch> waiting_;
    std::deque<std::shared_ptr<DecodeJob>> decoding_;
};

} // namespace millrace
