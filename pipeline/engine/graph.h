#pragma once

#include "pipeline/plan/fusion.h"

namespace millrace {

class Timeline;

/// Planned stages with their running state.
class Graph {
public:
    /// Takes the columns that a stage has found, and gives the schemas that have them.
    using Learn = std::function<const Schemas&(const PlannedStage& stage, const std::vector<Field>& columns)>;

    Graph(std::shared_ptr<Device> device, std::filesystem::path folder, Learn learn = {}, Outlet outlet = {})
        : device_(std::move(device)), folder_(std::move(folder)), learn_(std::move(learn)),
          outlet_(std::move(outlet)) {}

    /// Plans `pipeline` and runs what can run. A stage keeps the state that its id has, and one that is no
    /// longer there is closed.
    void load(const Pipeline& pipeline, const Schemas& schemas);
    /// After a schema has changed.
    void replan(const Schemas& schemas) { load(plan_.runnable(), schemas); }
    /// Takes the states of `ids` from `other`. Call load() next.
    void adopt(Graph& other, const std::set<std::string>& ids);

    /// Closes every one, and then throws their failures.
    void closeSinks();
    /// Drops every state but the sinks', which hold nothing on a device, and goes on with `device`.
    void restart(std::shared_ptr<Device> device);
    /// Whether the sink took its part of a step that then failed, so that it would get those rows twice.
    bool tookFailedStep(const std::string& sink) const { return running_.at(sink).inFailedStep; }

    /// Passes one step of a source through the stages below it. If that throws, their states are unusable.
    void feed(const std::string& source, const Batch& batch);
    /// Passes a step without rows below every source.
    void broadcast(const Batch& batch);
    /// Has a stage that reaches its limit end the run. Otherwise only that stage stops, and says why.
    void failAtLimits() { failsAtLimits_ = true; }

    /// Has `look` see the rows that leave a stage, in each step that has any.
    void tap(const std::string& id, std::function<void(const Table&)> look);
    /// Has `look` see each step as it leaves a stage.
    void watch(const std::string& id, std::function<void(const Batch&)> look) {
        running_.at(id).watch = std::move(look);
    }
    /// These stages take no steps, though the others give all that they want. Those below them must be too.
    void skip(std::set<std::string> ids) { skipped_ = std::move(ids); }
    void reportTo(std::shared_ptr<Timeline> timeline);

    /// The messages that stages could not use since the last call.
    std::vector<Problem> takeProblems();

    Device& device() const { return *device_; }
    const Plan& plan() const { return plan_; }
    StageState& state(const std::string& id) { return *running_.at(id).state; }
    /// All but the rates. May wait for the device.
    StageStatus status(const PlannedStage& stage);
    /// The rows that have gone out of a stage, or into one without an output, since it went live.
    int64_t traffic(const std::string& id) const { return running_.at(id).traffic; }
    /// The time that it has taken in as long.
    double busySeconds(const std::string& id) const { return running_.at(id).busySeconds; }
    /// How often a stage has called on the simulator: see SimulatingState.
    int64_t simulatedSteps() const { return simulatedSteps_; }

private:
    struct Running {
        std::unique_ptr<StageState> state;
        bool ran = false;
        bool inFailedStep = false; ///< Set as it takes rows, and cleared once the whole step is through.
        int64_t rowsIn = 0;
        int64_t rowsOut = 0;
        int64_t traffic = 0;
        double busySeconds = 0;
        double millisPerBatch = 0;
        Coverage taken{};
        Coverage shown{}; ///< `taken` as it was when views were last drawn.
        std::function<void(const Batch&)> watch{};
        std::string stopped{}; ///< Why, if it has reached a limit.
    };
    struct Step;
    struct Unfinished;

    /// Starts at that stage, or at every source if it is null.
    void pass(const std::string* start, const Batch& batch);
    void passOnce(const std::string* start, const Batch& batch, std::vector<Unfinished>& unfinished);
    void run(const PlannedStage& stage, Running& running, Batch& batch,
             std::span<const Batch* const> ports = {});
    void computeFused(const PlannedStage& stage, Batch& batch);
    bool wantsOpenRows(size_t index) const;
    bool fillsTable(size_t index) const;
    void passOpenRows(const PlannedStage& stage, Running& running, Batch& batch);
    void take(const PlannedStage& stage, Step& step, std::vector<Unfinished>& unfinished);
    void noteTimes(std::span<const Step> steps, const Batch& fed);
    void account(const PlannedStage& stage, Step& step, const Batch& fed, bool covers);

    std::shared_ptr<Device> device_;
    std::filesystem::path folder_;
    Learn learn_;
    Outlet outlet_;
    bool failsAtLimits_ = false;
    int64_t simulatedSteps_ = 0;
    std::set<std::string> skipped_;
    std::shared_ptr<Timeline> timeline_;
    Plan plan_;
    std::map<std::string, Fusion> fusions_;
    std::vector<Problem> problems_;
    std::map<std::string, Running> running_;
};

} // namespace millrace
