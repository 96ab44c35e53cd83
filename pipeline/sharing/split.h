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

    /// What a worker runs for these partitions. A bounded run has a stop for each.
    Pipeline forShare(const Marks& marks, const std::map<int32_t, int64_t>& stops) const;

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
