#pragma once

#include "pipeline/engine/engine.h"
#include "pipeline/sharing/split.h"

namespace millrace {

/// What `millrace run --group` does: takes each share of the topic that the group deals it, until `stop` is
/// set, the run fails, or the whole group has committed up to a bounded read's end. Gives the last share's
/// snapshot, with the counts of all.
Snapshot runInGroup(const std::string& group, const sharing::Split& split,
                    const std::filesystem::path& folder, const EngineOptions& options,
                    const std::stop_token& stop);

} // namespace millrace
