#pragma once

#include "pipeline/engine/raw_batch.h"

#include <span>

namespace millrace {

/// Tells when a live source has given all that it held at the start.
class CatchUp {
public:
    /// Takes where the partitions stand after a whole batch. Once true, it stays so.
    bool take(std::span<const PartitionProgress> partitions);
    bool done() const { return done_; }

private:
    struct Partition {
        int64_t firstEnd = -1; ///< A busy partition may never be exactly at its end.
        bool done = false;
    };

    std::vector<Partition> partitions_;
    bool done_ = false;
};

} // namespace millrace
