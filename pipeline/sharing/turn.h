#pragma once

#include "pipeline/engine/conductor.h"
#include "pipeline/sharing/member.h"

namespace millrace::sharing {

/// A worker's run over one share of the partitions. It commits about once a second, and at its end.
class Turn {
public:
    using Watch = std::function<void(const Snapshot&)>;

    using Say = std::function<void(const std::string& sentence)>;

    Turn(Member& member, const Split& split, Marks start, const EngineOptions& options, Say say);

    /// Returns once the run has finished or failed, the group wants the share back, or `stop` is set.
    std::shared_ptr<const Snapshot> run(const Pipeline& share, const std::filesystem::path& folder,
                                        const std::stop_token& stop, const Watch& watch);
    /// Whether the run was sound until the group wanted the share back, whatever closing it then did.
    bool wasRecalled() const { return recalled_; }

private:
    void takeCheckpoint();
    void tellOfLateRows(const Snapshot& snapshot);
    void commitIfDelivered();
    void commitLast(const std::stop_token& stop);

    Member& member_;
    const Split& split_;
    Marks start_;
    Marks sent_;
    Marks pending_;
    std::optional<std::vector<std::future<bool>>> delivered_; ///< Of `pending_`.
    int64_t nextCheckpoint_ = 0;
    Say say_;
    std::map<std::string, int64_t> lateWindows_; ///< As last told, by stage.
    bool toldOfFuture_ = false;
    bool recalled_ = false;
    Deadline::Span stopWithin_;
    Doorbell doorbell_;
    Conductor conductor_;
};

} // namespace millrace::sharing
