#pragma once

#include "pipeline/plan/planning.h"

namespace millrace {

/// `behind`: `lag` or `skip`.
ParamType behindParam();

/// What a slow stage does with the messages that pile up before it.
class Skipping {
public:
    explicit Skipping(Planning& planning);

    /// Leaves the batch with the rows of the newest message of each partition, or with none if newer ones are
    /// waiting. Returns how many rows it dropped.
    int32_t apply(Batch& batch, Device& device) const;
    /// Adds to the note.
    void report(int64_t skipped, StageStatus& status) const;

private:
    bool skips_ = false;
};

} // namespace millrace
