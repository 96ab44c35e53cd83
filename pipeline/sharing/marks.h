#pragma once

#include "pipeline/engine/checkpoint.h"
#include "pipeline/sharing/split.h"

namespace millrace::sharing {

/// The columns of open windows that marksAt() needs.
TextList checkpointColumns();
/// What may be committed once the checkpoint's sinks have delivered, for a run that began at `start`. A
/// partition that has not come as far as the worker before is left out.
Marks marksAt(const Checkpoint& point, const Split& split, const Marks& start);

/// A sentence on an open window that starts over a day after `now`, and so may never close, or nothing.
std::string farAhead(const Checkpoint& point, int64_t now);

/// What a commit carries beside its offset.
std::string toMetadata(const Mark& mark);
/// Metadata that is not ours says nothing more than the offset.
Mark fromCommit(int64_t offset, std::string_view metadata);

} // namespace millrace::sharing
