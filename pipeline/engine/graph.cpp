#include "pipeline/engine/graph.h"

#include "pipeline/engine/engine.h"
#include "pipeline/timing/nvtx_range.h"
#include "pipeline/timing/step_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace millrace {

struct Graph::Step {
    Batch batch;
    bool taken = false;
    std::vector<const Batch*> ports;
    std::optional<RowCount> rowsIn;
    Marker began;
    Marker ended;
    int64_t hostBegan = 0;
    double hostSeconds = 0;
    int32_t rowsTaken = 0;
    bool simulated = false;
};

/// The part of a step that a stage has yet to take.
struct Graph::Unfinished {
    std::string stage;
    Batch batch;
    std::vector<Field> learned;
};

void Graph::load(const Pipeline& pipeline, const Schemas& schemas) {
    Plan next = planPipeline(pipeline, schemas, folder_);
    for (const PlannedStage& stage : plan_.stages) {
        const PlannedStage* successor = next.find(stage.spec.id);
        if (!stage.plan || (successor != nullptr && successor->plan))
            continue;
        auto gone = running_.extract(stage.spec.id);
        if (Batch last{.closing = true}; gone && stage.is(Category::Sink)) {
            run(stage, gone.mapped(), last);
            stage.plan->finish(*gone.mapped().state);
        }
    }
    plan_ = std::move(next);
    fusions_ = planFusions(plan_);
    for (const PlannedStage& stage : plan_.stages)
        if (stage.plan && !running_.contains(stage.spec.id))
            running_[stage.spec.id].state = stage.plan->makeState();
}

void Graph::adopt(Graph& other, const std::set<std::string>& ids) {
    for (const std::string& id : ids)
        if (auto taken = other.running_.extract(id)) {
            taken.mapped().traffic = running_[id].traffic;
            taken.mapped().busySeconds = running_[id].busySeconds;
            running_[id] = std::move(taken.mapped());
        }
}

void Graph::closeSinks() {
    std::string failures;
    // All begin before any is waited for, so that one that has stalled does not use up the others' time.
    for (const bool waits : {false, true}) {
        for (const PlannedStage& stage : plan_.stages) {
            if (!stage.plan || !stage.is(Category::Sink))
                continue;
            try {
                Running& running = running_.at(stage.spec.id);
                if (Batch last{.closing = true}; !waits)
                    run(stage, running, last);
                else
                    stage.plan->finish(*running.state);
            } catch (const std::exception& error) {
                if (failures.find(error.what()) == std::string::npos)
                    failures.append(failures.empty() ? "" : " ").append(error.what());
            }
        }
    }
    if (!failures.empty())
        throw std::runtime_error(failures);
}

void Graph::restart(std::shared_ptr<Device> device) {
    for (const PlannedStage& stage : plan_.stages)
        if (stage.plan && !stage.is(Category::Sink))
            running_[stage.spec.id] = {.state = stage.plan->makeState(),
                                       .traffic = traffic(stage.spec.id),
                                       .busySeconds = busySeconds(stage.spec.id)};
    device_ = std::move(device);
}

void Graph::reportTo(std::shared_ptr<Timeline> timeline) {
    timeline_ = std::move(timeline);
    if (timeline_)
        beginNoting(*timeline_, *device_);
}

void Graph::tap(const std::string& id, std::function<void(const Table&)> look) {
    watch(id, [look = std::move(look)](const Batch& batch) {
        if (batch.rows)
            look(*batch.rows);
    });
}

std::vector<Problem> Graph::takeProblems() {
    return std::exchange(problems_, {});
}

void Graph::feed(const std::string& source, const Batch& batch) {
    pass(&source, batch);
}

void Graph::broadcast(const Batch& batch) {
    pass(nullptr, batch);
}

void Graph::pass(const std::string* start, const Batch& batch) {
    std::vector<Unfinished> unfinished;
    passOnce(start, batch, unfinished);
    // The lowest first, since its rows came before the rest of any stage above it.
    while (!unfinished.empty()) {
        const Unfinished rest = std::move(unfinished.back());
        unfinished.pop_back();
        if (const PlannedStage* stage = plan_.find(rest.stage);
            stage != nullptr && stage->plan && !rest.learned.empty())
            replan(learn_(PlannedStage(*stage), rest.learned));
        passOnce(&rest.stage, rest.batch, unfinished);
    }
    for (auto& [id, running] : running_)
        running.inFailedStep = false;
}

void Graph::passOnce(const std::string* start, const Batch& batch, std::vector<Unfinished>& unfinished) {
    std::vector<Step> steps(plan_.stages.size());
    // Sinks go last, once the device has shown that it got through the rest.
    for (const bool sinks : {false, true}) {
        std::vector<size_t> taken;
        for (size_t index = 0; index < steps.size(); ++index) {
            const PlannedStage& stage = plan_.stages[index];
            if (!stage.plan || stage.is(Category::Sink) != sinks || skipped_.contains(stage.spec.id))
                continue;
            Step& step = steps[index];
            for (const int input : stage.inputs)
                step.ports.push_back(steps[input].taken ? &steps[input].batch : nullptr);
            const auto first = std::ranges::find_if(step.ports, std::identity());
            if (first == step.ports.end() && start != nullptr && stage.spec.id != *start)
                continue;
            step.batch = first == step.ports.end() ? batch : **first;
            step.batch.openWanted = batch.refresh && wantsOpenRows(index);
            step.batch.eager = fillsTable(index);
            take(stage, step, unfinished);
            step.taken = true;
            taken.push_back(index);
        }
        // Counts and times are read only now, so that the device is waited for once.
        for (const size_t index : taken)
            account(plan_.stages[index], steps[index], batch,
                    start == nullptr || plan_.stages[index].rowSources.contains(*start));
    }
    if (timeline_)
        noteTimes(steps, batch);
}

void Graph::noteTimes(std::span<const Step> steps, const Batch& fed) {
    // Most stages do nothing in a refresh.
    constexpr double leastSeconds = 20e-6;
    std::vector<StageTime> times;
    for (size_t index = 0; index < steps.size() && timeline_->isAwake(); ++index) {
        const Step& step = steps[index];
        if (!plan_.stages[index].is(Category::Source) &&
            (step.rowsIn || (fed.refresh && step.hostSeconds > leastSeconds)))
            times.push_back({&plan_.stages[index], step.hostBegan,
                             step.hostBegan + static_cast<int64_t>(step.hostSeconds * 1e6), step.began,
                             step.ended, step.rowsTaken, step.simulated});
    }
    noteStep(*timeline_, *device_, times, fed.refresh ? 0 : fed.now);
}

bool Graph::wantsOpenRows(size_t index) const {
    for (size_t below = index + 1; below < plan_.stages.size(); ++below) {
        const PlannedStage& stage = plan_.stages[below];
        if (stage.plan && std::cmp_equal(stage.input(), index) &&
            (stage.plan->drawsOpenRows || (!stage.plan->keepsState() && wantsOpenRows(below))))
            return true;
    }
    return false;
}

/// Whether the stage gives live snapshots in which a stage below looks rows up.
bool Graph::fillsTable(size_t index) const {
    const Shape& output = plan_.stages[index].plan->output;
    for (size_t below = index + 1; output.snapshots && !output.bounded && below < plan_.stages.size();
         ++below) {
        const PlannedStage& stage = plan_.stages[below];
        for (int port = 0; stage.plan && port < std::ssize(stage.inputs); ++port)
            if (std::cmp_equal(stage.inputs[port], index) &&
                (port == stage.type->tablePort || fillsTable(below)))
                return true;
    }
    return false;
}

/// They may yet change, so they go only through stages that will not remember them.
void Graph::passOpenRows(const PlannedStage& stage, Running& running, Batch& batch) {
    if (stage.plan->drawsOpenRows)
        return;
    if (stage.plan->keepsState() || !batch.openWanted) {
        batch.open.reset();
        batch.openReplaced = batch.openReplaced && !stage.plan->keepsState();
    } else if (batch.open) {
        Batch aside{.rows = std::move(batch.open)};
        run(stage, running, aside);
        batch.open = std::move(aside.rows);
    }
}

void Graph::take(const PlannedStage& stage, Step& step, std::vector<Unfinished>& unfinished) {
    Running& running = running_.at(stage.spec.id);
    passOpenRows(stage, running, step.batch);
    if (step.batch.rows)
        step.rowsIn = step.batch.rows->rows;
    if (stage.is(Category::Sink) && step.rowsIn)
        step.rowsIn = RowCount{device_->count(*step.rowsIn)};
    const NvtxRange range(stage.spec.id.c_str());
    if ((step.rowsIn || (step.batch.refresh && timeline_ && timeline_->isAwake())) && !stage.plan->onHost)
        step.began = device_->mark();
    step.hostBegan = steadyMicros();
    const auto began = std::chrono::steady_clock::now();
    computeFused(stage, step.batch);
    run(stage, running, step.batch, step.ports);
    running.inFailedStep = running.inFailedStep || step.rowsIn;
    auto* simulating = dynamic_cast<SimulatingState*>(running.state.get());
    step.simulated = simulating != nullptr && std::exchange(simulating->simulated, false);
    simulatedSteps_ += step.simulated ? 1 : 0;
    if (std::optional<Batch::Rest> rest = std::exchange(step.batch.rest, std::nullopt)) {
        step.rowsIn = RowCount{device_->count(step.rowsIn.value()) - device_->count(rest->rows.rows)};
        Batch& later = unfinished.emplace_back(stage.spec.id, step.batch, std::move(rest->learned)).batch;
        later.rows = std::move(rest->rows);
        later.open.reset();
        later.openReplaced = false;
        step.batch.partial = true;
        step.batch.finished = step.batch.closing = false;
    }
    step.hostSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    if (step.began)
        step.ended = device_->mark();
    if (running.watch)
        running.watch(step.batch);
}

void Graph::computeFused(const PlannedStage& stage, Batch& batch) {
    const auto fusion = fusions_.find(stage.spec.id);
    if (fusion == fusions_.end() || !batch.rows || !device_->info().paysForLaunches)
        return;
    // Whoever looks at a wire between them must not see the columns that are on their way.
    const std::vector<std::string>& ids = fusion->second.stages;
    if (std::any_of(ids.begin(), ids.end() - 1,
                    [&](const std::string& id) { return bool(running_.at(id).watch); }))
        return;
    std::ranges::move(fusion->second.program.run(*device_, *batch.rows).columns,
                      std::back_inserter(batch.rows->columns));
}

void Graph::run(const PlannedStage& stage, Running& running, Batch& batch,
                std::span<const Batch* const> ports) {
    std::vector<StageSpec> sources;
    if (stage.is(Category::Sink))
        for (const std::string& id : stage.rowSources)
            sources.push_back(plan_.find(id)->spec);
    try {
        if (running.stopped.empty()) {
            std::vector<Problem> problems;
            stage.plan->process(*running.state, batch,
                                {*device_, stage.wanted, outlet_, sources, ports, &problems});
            for (Problem& problem : problems)
                problems_.emplace_back(std::move(problem)).stage = stage.spec.id;
            return;
        }
    } catch (const StateLimit& limit) {
        if (failsAtLimits_)
            throw std::runtime_error(fmt::format("Stage {} cannot go on. {}", stage.spec.id, limit.what()));
        running.stopped = limit.what();
        running.state = stage.plan->makeState();
    }
    batch.rows.reset();
}

void Graph::account(const PlannedStage& stage, Step& step, const Batch& fed, bool covers) {
    Running& running = running_.at(stage.spec.id);
    if (covers)
        running.taken.add(fed.coverage);
    // On the host or on the device, whichever is longer.
    running.busySeconds += step.hostSeconds;
    // A snapshot replaces the last, and so do its count and the messages that it stands for.
    const bool takesSnapshots = stage.input() >= 0 && plan_.stages[stage.input()].plan->output.snapshots;
    if (fed.refresh || fed.finished || step.batch.finished)
        running.shown =
            takesSnapshots ? running_.at(plan_.stages[stage.input()].spec.id).shown : running.taken;
    if (step.batch.repeated && !step.rowsIn)
        return;
    const int32_t rowsIn = step.rowsTaken = step.rowsIn ? device_->count(*step.rowsIn) : 0;
    const int32_t rowsOut = step.batch.rows ? device_->count(step.batch.rows->rows) : 0;
    running.rowsIn = rowsIn + (takesSnapshots && step.rowsIn ? 0 : running.rowsIn);
    running.rowsOut = rowsOut + (stage.plan->output.snapshots && step.batch.rows ? 0 : running.rowsOut);
    running.traffic += stage.type->output == Output::None ? rowsIn : rowsOut;
    if (!step.rowsIn)
        return;
    const double millis =
        1e3 * (stage.plan->onHost ? step.hostSeconds : device_->secondsBetween(step.began, step.ended));
    running.busySeconds += std::max(0.0, millis / 1e3 - step.hostSeconds);
    running.ran = true;
    if (!step.simulated)
        running.millisPerBatch += (millis - running.millisPerBatch) * (running.millisPerBatch > 0 ? 0.05 : 1);
}

StageStatus Graph::status(const PlannedStage& stage) {
    Running& running = running_.at(stage.spec.id);
    StageStatus status{.rowsIn = running.rowsIn,
                       .rowsOut = running.rowsOut,
                       .millisPerBatch = running.millisPerBatch,
                       .coverage = running.shown};
    const DeviceInfo& device = device_->info();
    if (running.ran && stage.plan->onHost)
        status.ranOn = "CPU";
    else if (running.ran)
        status.ranOn =
            stage.plan->usesLibrary && device.librariesOnHost ? device.badge + "+CPU" : device.badge;
    if (running.stopped.empty())
        stage.plan->report(*running.state, status);
    else
        status.diagnostics.push_back(
            {.severity = Diagnostic::Severity::Error, .message = "It has stopped. " + running.stopped});
    for (Diagnostic& diagnostic : status.diagnostics)
        diagnostic.stage = stage.spec.id;
    return status;
}

} // namespace millrace
