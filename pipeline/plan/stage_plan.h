#pragma once

#include "pipeline/engine/snapshot.h"
#include "pipeline/engine/source.h"
#include "pipeline/plan/shape.h"
#include "pipeline/stopping/ending.h"

namespace millrace {

/// What passes down a wire in one step. A stage changes it in place.
struct Batch {
    std::optional<Table> rows; ///< New rows, or a whole snapshot. Absent if there is nothing new.
    /// Where the source's partitions stand once these rows are in. Empty unless the source took the step.
    std::span<const PartitionProgress> partitions;
    int64_t now = 0;        ///< By the engine's Clock, when the source took the step.
    bool partial = false;   ///< More of the same raw batch follows, so `partitions` are ahead of the rows.
    bool finished = false;  ///< The last step of a bounded source.
    bool refresh = false;   ///< Snapshots and views are wanted.
    bool eager = false;     ///< A snapshot is wanted after each change, since rows are looked up in it.
    bool again = false;     ///< With `refresh`: a new stage wants the latest snapshot, even if it was sent.
    bool repeated = false;  ///< `rows` is a snapshot that was sent before.
    bool closing = false;   ///< The run is over, finished or not.
    Coverage coverage{};    ///< The messages that the source took in this step.
    bool overtaken = false; ///< See FedBatch::overtaken.
    /// The rows in which a Detect above has looked for boxes, also those that have none.
    std::optional<Table> frames{};

    // Provisional rows: what the windows that are still open would give if they closed now.
    bool openWanted = false;   ///< A view below the stage draws them.
    bool openReplaced = false; ///< `open` takes the place of those that were sent before.
    std::optional<Table> open{};

    struct Rest {
        Table rows;
        std::vector<Field> learned; ///< Columns that the stage must have, with these types, to go on.
    };
    /// Set by a stage with one input that took only some of the rows. It gets the rest in a step of its own,
    /// once it has been planned again.
    std::optional<Rest> rest{};
};

struct StageState {
    virtual ~StageState() = default;
};

/// How a sink reaches a cluster. A replay has none.
struct Outlet {
    Connect connect{};
    Ending ending{};
};

/// A stage's state has reached its limit, or cannot take a change of type. The text says which, and what to
/// do about it. That stage stops.
class StateLimit : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct StageContext {
    Device& device;
    const Needs& wanted; ///< By the stages below.
    const Outlet& outlet;
    std::span<const StageSpec> sources; ///< For a sink, where the rows come from.
    /// For a stage with several inputs, what came at each, or null where the step does not reach it.
    std::span<const Batch* const> ports{};
    std::vector<Problem>* problems =
        nullptr; ///< Takes the messages that the stage could not use. May be null.
};

/// How a stage that summarises rows puts them into groups, so that a result can be traced back to them.
struct Grouping {
    std::vector<std::string> columns; ///< The keys in its output.
    std::vector<std::string> keys;    ///< The same, as SQL over its input.
    std::string time{};               ///< If each group is also a period, the time of an input row.
    // The period's first and last microsecond, as SQL over the output.
    std::string first = "window_start";
    std::string last = "epoch_us(window_end) - 1";
};

/// A stage's constant plan. When a field appears or widens, a new plan goes on with the old one's state.
class StagePlan {
public:
    virtual ~StagePlan() = default;

    Shape output;
    /// Columns that the stage does not make itself come from its input. For Shape::columns, only if the
    /// output has a schema.
    bool passesColumns = false;
    std::set<std::string> makes;
    std::optional<Grouping> grouping;
    bool dependsOnOrder = false;
    bool holdsRows = false;     ///< It keeps rows for later, with only the columns that are wanted below.
    bool usesLibrary = false;   ///< See DeviceInfo::librariesOnHost.
    bool drawsOpenRows = false; ///< See Batch::open.
    bool onHost = false;        ///< Its work is not the device's.

    /// Adds a column to `output` and `makes`. Throws ExprError for a reserved name.
    void make(const Field& field);

    /// Whether its output depends on earlier batches.
    virtual bool keepsState() const { return false; }
    /// Opens and writes nothing.
    virtual std::unique_ptr<StageState> makeState() const { return std::make_unique<StageState>(); }
    /// Throws only StateLimit, or to end the run.
    virtual void process(StageState& state, Batch& batch, const StageContext& context) const = 0;
    /// After a closing step: waits for what that has begun. Throws if that failed.
    virtual void finish(StageState& /*state*/) const {}
    /// Adds its note, view and warnings to a status that has the row counts. May wait for the device.
    virtual void report(StageState& /*state*/, StageStatus& /*status*/) const {}
};

/// A plan whose methods are given its own kind of state.
template <class State>
class StatefulPlan : public StagePlan {
protected:
    virtual void step(State& state, Batch& batch, const StageContext& context) const = 0;
    virtual void describe(State& state, StageStatus& status) const = 0;

private:
    bool keepsState() const final { return true; }
    std::unique_ptr<StageState> makeState() const final { return std::make_unique<State>(); }
    void process(StageState& state, Batch& batch, const StageContext& context) const final {
        step(static_cast<State&>(state), batch, context);
    }
    void report(StageState& state, StageStatus& status) const final {
        describe(static_cast<State&>(state), status);
    }
};

/// The engine reads and decodes for a source, and hands the rows to the stages below it.
class SourcePlan : public StagePlan {
public:
    /// `schema` is null until a message has been seen.
    SourcePlan(const std::shared_ptr<const Schema>& schema, bool bounded);

    std::function<std::unique_ptr<Source>(const SourceContext&)> open;
    MessageFormat format = MessageFormat::Unknown; ///< Unknown leaves it to the messages.
    bool pauses = false;                           ///< Though bounded, it may keep the next message waiting.
    bool hasLag = false;                           ///< Its positions count messages, not bytes.

    void process(StageState&, Batch&, const StageContext&) const final {}
};

} // namespace millrace
