// How a run waits for its sinks, and what they have delivered.
#include "pipeline/engine/run/run.h"

#include "pipeline/stages/sink/sink_plan.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {
namespace {

void forEachSpooler(Graph& graph,
                    const std::function<void(const PlannedStage&, SinkState&, Spooler&)>& visit) {
    for (const PlannedStage& stage : graph.plan().stages)
        if (stage.plan && stage.is(Category::Sink))
            if (auto& state = dynamic_cast<SinkState&>(graph.state(stage.spec.id)); state.spooler)
                visit(stage, state, *state.spooler);
}

} // namespace

bool Run::waitsForSinks(bool closedToo) {
    bool waits = false;
    forEachSpooler(graph_, [&](const PlannedStage&, const SinkState& state, Spooler& spooler) {
        waits = waits || ((closedToo || !state.closed) && spooler.busy(doorbell_));
    });
    return waits;
}

void Run::noteStalledSinks() {
    forEachSpooler(graph_, [&](const PlannedStage& stage, SinkState&, Spooler& spooler) {
        const std::string& id = stage.spec.id;
        const std::string cause = spooler.status().waitingFor;
        // It may have failed in place of going on.
        spooler.check();
        if (!cause.empty() && stalledSinks_.insert(id).second)
            journal_.addNotice(fmt::format("Stage {}: {}", id, cause));
        else if (cause.empty() && stalledSinks_.erase(id) > 0)
            journal_.addNotice(fmt::format("Stage {} is writing again. No row was lost.", id));
    });
}

std::optional<Checkpoint> Run::checkpoint(std::span<const std::string> columns) {
    // Rows may be waiting in a Join whose table has not loaded.
    const bool loading = std::ranges::any_of(inlets_, [](const auto& entry) {
        const Inlet& inlet = entry.second;
        return inlet.feed->fillsTable && !inlet.finished && (inlet.bounded || !inlet.catchUp.done());
    });
    if (halted_ || rebuilding_ || current_ || loading || abandoned_)
        return std::nullopt;
    Checkpoint point;
    for (const auto& [id, inlet] : inlets_)
        point.partitions[id] = inlet.partitions;
    for (const PlannedStage& stage : graph_.plan().stages) {
        const auto* holder = dynamic_cast<const HoldsGroups*>(stage.plan.get());
        if (holder == nullptr)
            continue;
        StageState& state = graph_.state(stage.spec.id);
        point.closedThrough[stage.spec.id] = holder->closedThrough(state);
        auto open = holder->openGroups(state, *device_);
        if (!open)
            continue;
        std::erase_if(open->columns,
                      [&](const Column& column) { return std::ranges::count(columns, column.name) == 0; });
        point.openGroups[stage.spec.id] = device_->download(*open);
    }
    forEachSpooler(graph_, [&](const PlannedStage&, SinkState&, Spooler& spooler) {
        point.delivered.push_back(spooler.deliver());
    });
    return point;
}

} // namespace millrace
