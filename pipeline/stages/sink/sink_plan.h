#pragma once

#include "pipeline/plan/planning.h"
#include "pipeline/stages/sink/spooler.h"

namespace millrace {

struct SinkState : StageState {
    std::optional<Spooler> spooler;    ///< Once the source has opened.
    std::optional<HostTable> snapshot; ///< The latest, if it is not written yet.
    int64_t snapshotWrittenAt = noTime;
    bool closed = false;
    bool tooLate = false; ///< To open, and that has yet to be told.
};

} // namespace millrace

namespace millrace::stages {

/// What all sinks share: which columns are written, when a snapshot is, and when the writer opens and closes.
class SinkPlan : public StagePlan {
protected:
    explicit SinkPlan(Planning& planning);

    /// Called once the source has opened, so that a run that cannot read leaves the target alone. The result
    /// runs on another thread, and may outlive the plan.
    virtual Spooler::Open opener(const StageContext& context) const = 0;
    /// As an error would name it.
    virtual std::string target() const = 0;
    const Shape& input() const { return input_; }

    /// Gives every table that has rows one more column, at the end.
    std::optional<Projection> lastColumn;

private:
    bool keepsState() const final { return true; }
    std::unique_ptr<StageState> makeState() const final { return std::make_unique<SinkState>(); }
    void process(StageState& state, Batch& batch, const StageContext& context) const final;
    void finish(StageState& state) const final;
    void report(StageState& state, StageStatus& status) const final;
    void write(SinkState& state, Spooler& spooler, const Batch& batch, const std::optional<Table>& rows,
               Device& device) const;
    HostTable fetch(const Table& rows, Device& device) const;

    Shape input_;
};

} // namespace millrace::stages
