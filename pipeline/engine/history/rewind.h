#pragma once

#include "pipeline/engine/graph.h"
#include "pipeline/engine/history/history.h"
#include "pipeline/trace/side_run.h"

namespace millrace {

/// The views at an earlier place of history. A copy of every stage but the sinks takes in history up to that
/// place, while the live stages go on. A later place needs only the messages in between.
class Rewind {
public:
    /// What the stages showed at a place.
    struct Still {
        int64_t place = 0;
        std::map<std::string, StageStatus> stages;
    };

    /// `live` is the plan whose stages are copied, whenever it starts over.
    Rewind(const RunAccess& run, const History& history, const Plan& live);

    /// A move that is under way ends first, so that a slider in motion still gets pictures.
    void moveTo(int64_t place);
    int64_t wanted() const { return wanted_; }
    /// After an edit. The last still stays until there is a new one.
    void startOver();
    void replan(const Schemas& schemas);

    /// Does a little of the work. Returns false if there is none, or it waits for decoding.
    bool step();
    bool moving() const { return goal_.has_value() || due_; }
    /// Null until the first move has ended.
    const std::shared_ptr<const Still>& still() const { return still_; }

private:
    void setOut();
    void arrive();

    const RunAccess& run_;
    const History& history_;
    const Plan& live_;
    Playback playback_;
    std::unique_ptr<Graph> graph_;
    int64_t wanted_ = 0;
    bool due_ = false;
    std::optional<int64_t> goal_;
    int64_t place_ = 0;      ///< How far `graph_` is.
    int64_t nextNumber_ = 0; ///< Of the first batch that it has not wholly taken.
    size_t sparedLeft_ = 0;  ///< How many at the head of the playback are from before the start of history.
    int64_t now_ = 0;
    std::shared_ptr<const Still> still_;
};

} // namespace millrace
