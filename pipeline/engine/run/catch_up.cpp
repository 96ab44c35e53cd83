#include "pipeline/engine/run/catch_up.h"

#include <algorithm>

namespace millrace {

bool CatchUp::take(std::span<const PartitionProgress> partitions) {
    if (done_ || partitions.empty())
        return done_;
    partitions_.resize(partitions.size());
    for (size_t index = 0; index < partitions.size(); ++index) {
        const PartitionProgress& at = partitions[index];
        Partition& partition = partitions_[index];
        partition.firstEnd = partition.firstEnd > 0 ? partition.firstEnd : at.end;
        partition.done = partition.done || at.atEnd || at.finished ||
                         (partition.firstEnd > 0 && at.position >= partition.firstEnd);
    }
    return done_ = std::ranges::all_of(partitions_, &Partition::done);
}

} // namespace millrace
