// How a run opens its sources, and has those that fill a table read first.
#include "pipeline/engine/run/run.h"

#include <algorithm>
#include <thread>

namespace millrace {
namespace {

using Feeds = std::vector<std::shared_ptr<Feed>>;

/// A Join would otherwise have to hold all of the stream that comes before its table is whole.
void awaitTables(Feeds& tables, const std::stop_token& stop) {
    const auto ready = [](const auto& table) { return table->loaded || !table->fillsTable; };
    while (std::erase_if(tables, ready), !tables.empty() && !stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

bool anyBelow(const Plan& plan, const std::string& source,
              const std::function<bool(const PlannedStage&)>& holds) {
    return std::ranges::any_of(plan.stages, [&](const PlannedStage& stage) {
        return stage.plan && stage.sources.contains(source) && holds(stage);
    });
}

} // namespace

void Run::openInlets(const Plan& plan) {
    std::vector<std::pair<std::string, std::shared_ptr<const SourcePlan>>> opened;
    for (const PlannedStage& stage : plan.stages) {
        const auto source = std::dynamic_pointer_cast<const SourcePlan>(stage.plan);
        if (!reading_ || !source || inlets_.contains(stage.spec.id))
            continue;
        Inlet& inlet = inlets_[stage.spec.id];
        inlet.feed = std::make_shared<Feed>();
        inlet.feed->spec = stage.spec;
        inlet.hasLag = source->hasLag;
        inlet.bounded = source->output.bounded;
        opened.emplace_back(stage.spec.id, source);
    }
    const std::set<std::string> tables = plan.tableSources();
    for (auto& entry : inlets_) {
        const std::string& id = entry.first;
        entry.second.feed->fillsTable = tables.contains(id);
        entry.second.onlyFillsTable =
            tables.contains(id) && !anyBelow(plan, id, [&](const PlannedStage& stage) {
                return stage.type->output == Output::None && stage.rowSources.contains(id);
            });
    }
    for (const auto& [id, source] : opened)
        startReader(plan, id, source);
}

void Run::startReader(const Plan& plan, const std::string& id,
                      const std::shared_ptr<const SourcePlan>& source) {
    Inlet& inlet = inlets_.at(id);
    // In the window an edit may yet add a stage that depends on order, and history cannot be reordered.
    const bool merge = !options_.headless || anyBelow(plan, id, [](const PlannedStage& stage) {
        return stage.plan->dependsOnOrder;
    });
    SourceReader::Setup setup{inlet.feed, source,         {options_.connect, folder_, merge && inlet.bounded},
                              {},         options_.clock, options_.timeline};
    setup.limits.rows = options_.batchRows.value_or(setup.limits.rows);

    // A table waits for no other, so no two sources can wait for each other.
    Feeds tables;
    for (const auto& other : inlets_)
        if (!inlet.feed->fillsTable && other.second.feed->fillsTable &&
            anyBelow(plan, id, [&](const PlannedStage& stage) {
                return stage.sources.contains(other.first) && !stage.rowSources.contains(other.first);
            }))
            tables.push_back(other.second.feed);
    auto handOn = [this, tables, feed = inlet.feed, bounded = inlet.bounded,
                   catchUp = CatchUp()](Arrival arrival, const std::stop_token& stop) mutable {
        const std::shared_ptr<const RawBatch> raw = arrival.batch.raw;
        if (raw)
            awaitTables(tables, stop);
        const int64_t began = steadyMicros();
        sequencer_.push(std::move(arrival), stop);
        feed->waitedMicros += steadyMicros() - began;
        feed->loaded = raw && (bounded ? raw->finished : catchUp.take(raw->partitions));
    };
    inlet.reader = std::make_unique<SourceReader>(std::move(setup), std::move(handOn));
}

bool Run::finished() const {
    // A live table never ends, but is of no use once the streams have.
    const auto done = [](const auto& entry) {
        const Inlet& inlet = entry.second;
        return inlet.finished || (!inlet.bounded && inlet.onlyFillsTable && inlet.catchUp.done());
    };
    return std::ranges::any_of(inlets_, [](const auto& entry) { return entry.second.finished; }) &&
           std::ranges::all_of(inlets_, done);
}

} // namespace millrace
