#pragma once

#include "pipeline/engine/conductor.h"
#include "pipeline/sharing/member.h"

namespace millrace::sharing {

/// A worker's run over one share of the partitions. It commits about once a second, and at its end.
class Turn {
public:
    using Watch = std::function<void(const Snapshot&)>;

    Turn(Member& member, const Split& split, Marks start, const EngineOptions& options);

    /// Returns once the run has finished or failed, the group wants the share back, or `stop` is set.
    std::shared_ptr<const Snapshot> run(const Pipeline& share, const std::filesystem::path& folder,
                                        const std::stop_token& stop, const Watch& watch);
    /// Why the last commit failed, if it did.
    const std::string& uncommitted() const { return uncommitted_; }

private:
    void takeCheckpoint();
    void commitIfDelivered();
    void commitLast(const std::stop_token& stop);

    Member& member_;
    const Split& split_;
    Marks start_;
    Marks sent_;
    Marks pending_;
    std::optional<std::vector<std::future<bool>>> delivered_; ///< Of `pending_`.
    int64_t nextCheckpoint_ = 0;
    std::string uncommitted_;
    Doorbell doorbell_;
    Conductor conductor_;
};

} // namespace millrace::sharing
