#pragma once

#include "pipeline/plan/stage_plan.h"

#include <future>

namespace millrace {

/// A plan that holds groups of rows back until their time is over.
class HoldsGroups {
public:
    /// What those would give if they went out now. Nothing if there are none. Waits.
    virtual std::optional<Table> openGroups(StageState& state, Device& device) const = 0;
    /// Rows for a group that ends by then are late. noTime if there is no such time.
    virtual int64_t closedThrough(const StageState& /*state*/) const { return noTime; }

protected:
    ~HoldsGroups() = default;
};

/// Where a run stood between two batches.
struct Checkpoint {
    std::map<std::string, std::vector<PartitionProgress>> partitions; ///< By source.
    std::map<std::string, HostTable> openGroups;                      ///< By stage, if it has any.
    std::map<std::string, int64_t> closedThrough;                     ///< By stage.
    /// One for each sink: whether all that had gone out by then has reached its target.
    std::vector<std::future<bool>> delivered;
};

} // namespace millrace
