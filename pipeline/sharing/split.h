#pragma once

#include "pipeline/kafka/topic_read.h"
#include "pipeline/plan/planner.h"

namespace millrace::sharing {

/// Where a worker takes up a partition.
struct Mark {
    int64_t offset =
        -1;            ///< The first message that anything undelivered depends on. -1 if there is no commit.
    int64_t read = -1; ///< How far the partition had been read. What lies between is read again.
    /// By Window stage, the earliest end of a window that was still open. Those that end before it and have
    /// no row from `read` on were delivered, and would now come out incomplete.
    std::map<std::string, int64_t> firstOpenEnd{};
    /// By Window stage, the end of the last window that went out. New rows for those are late.
    std::map<std::string, int64_t> closedThrough{};
    int64_t stop = -1; ///< Where the group's bounded run ends. -1 for a live one.

    bool isDone() const { return stop >= 0 && offset >= stop; }

    bool operator==(const Mark&) const = default;
};

using Marks = std::map<int32_t, Mark>;

/// A pipeline whose stream's partitions can be dealt out to workers.
class Split {
public:
    // The columns that each Window gains.
    static constexpr const char* partitionColumn = "#partition";
    static constexpr const char* firstOffsetColumn = "#first";
    static constexpr const char* lastOffsetColumn = "#last";

    /// Takes a valid pipeline. Throws a PipelineError that gives every reason why it cannot be split.
    Split(const Pipeline& pipeline, const std::filesystem::path& folder);

    const StageSpec& stream() const { return *pipeline_.find(stream_); }
    /// The ids of the Window stages below it.
    TextList windows() const;
    /// What the user must see to, since it cannot be checked here.
    const TextList& provisos() const { return provisos_; }

    /// What a worker runs for these partitions.
    Pipeline forShare(const Marks& marks) const;
    /// The stage of that pipeline which drops the windows whose rows came after an earlier worker closed
    /// them.
    static std::string lateFilterOf(const std::string& window) { return window + "/in_time"; }

private:
    void findStream(const Plan& plan, TextList& reasons);
    std::string refusal(const Plan& plan, const PlannedStage& stage);
    std::string refuseWindow(const Plan& plan, const PlannedStage& stage);

    Pipeline pipeline_; ///< Only what feeds a sink.
    std::string stream_;
    std::map<std::string, TextList> windowColumns_;
    TextList provisos_;
};

} // namespace millrace::sharing
