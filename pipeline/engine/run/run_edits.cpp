// How a run follows the document and its sources' schemas.
#include "pipeline/engine/run/run.h"

#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {
namespace {

bool sameStates(const Pipeline& a, const Pipeline& b) {
    return a.stages.size() == b.stages.size() && std::ranges::all_of(a.stages, [&](const StageSpec& spec) {
               return b.find(spec.id) != nullptr && sameState(spec, *b.find(spec.id));
           });
}

bool feedsSink(const Plan& plan, const std::string& source) {
    return std::ranges::any_of(plan.stages, [&](const PlannedStage& stage) {
        return stage.is(Category::Sink) && stage.sources.contains(source);
    });
}

} // namespace

void Run::start(const Pipeline& document) {
    document_ = document;
    graph_.load(document, schemas_);
    if (options_.headless)
        graph_.failAtLimits();
    openInlets(graph_.plan());
    sampleMeters();
}

void Run::edit(const Pipeline& document) {
    document_ = document;
    unreconciled_ = true;
    if (!halted_ && !rebuilding_ && !current_)
        reconcile();
}

const StageSpec* Run::target(const std::string& id) const {
    if (replay_)
        return replay_->edit().target.find(id);
    const PlannedStage* stage = graph_.plan().find(id);
    return stage != nullptr && stage->plan ? &stage->spec : nullptr;
}

void Run::setSchema(const std::string& source, Schema schema) {
    schemas_[source] = std::make_shared<const Schema>(std::move(schema));
    ++schemaVersion_;
    graph_.replan(schemas_);
    for (const PlannedStage& stage : graph_.plan().stages)
        if (!stage.plan && stage.is(Category::Sink) && reading_ && !options_.headless)
            journal_.addNotice(
                fmt::format("Stage {} has stopped writing, since a stage above it has an error. Fix that "
                            "and run again.",
                            stage.spec.id));
    for (Graph* graph : sideGraphs())
        graph->replan(schemas_);
    if (rewind_)
        rewind_->replan(schemas_);
    updateDecodePlans();
    // A stage that was left out may now be valid. That waits until the batch is through.
    unreconciled_ = !options_.headless;
    if (!options_.headless)
        return;
    for (const PlannedStage& stage : graph_.plan().stages)
        if (stage.hasError())
            throw PlanError(stage.findings.diagnostics.front());
}

void Run::reconcile() {
    unreconciled_ = false;
    Edit edit = planEdit(document_, graph_.plan(), reading_, schemas_, folder_);
    if (closeStaleInlets(edit.target))
        edit = planEdit(document_, graph_.plan(), reading_, schemas_, folder_);

    openInlets(planPipeline(edit.target, schemas_, folder_));

    if (replay_ && replay_->edit().changed == edit.changed &&
        sameStates(replay_->edit().replayed, edit.replayed) &&
        sameStates(replay_->graph().plan().runnable(), edit.replayed)) {
        replay_->edit() = std::move(edit);
        return;
    }
    Graph scratch(device_, folder_, learning());
    scratch.load(edit.replayed, schemas_);
    replay_ = std::make_unique<Replay>(std::move(edit), std::move(scratch), history_, pool_);
    if (replay_->caughtUp())
        finishReplay();
    else
        updateDecodePlans();
}

bool Run::closeStaleInlets(const Pipeline& target) {
    Pipeline remaining = graph_.plan().runnable();
    const std::set<std::string> tables = planPipeline(target, schemas_, folder_).tableSources();
    const size_t closed = std::erase_if(inlets_, [&](const auto& entry) {
        const auto& [id, inlet] = entry;
        // A source that is to fill a table is read again if history has only a part of it.
        const bool incomplete = reading_ && inlet.feed->lostBatches && !inlet.feed->fillsTable &&
                                tables.contains(id) && !feedsSink(graph_.plan(), id);
        if (const StageSpec* spec = target.find(id);
            spec != nullptr && sameState(*spec, inlet.feed->spec) && !incomplete)
            return false;
        inlet.feed->fillsTable = false;
        history_.forget(*inlet.feed);
        schemas_.erase(id);
        std::erase_if(remaining.stages, [&](const StageSpec& spec) {
            return graph_.plan().find(spec.id)->sources.contains(entry.first);
        });
        return true;
    });
    if (closed == 0)
        return false;
    ++schemaVersion_;
    replay_.reset();
    rewind_.reset();
    endInquiries();
    graph_.load(remaining, schemas_);
    return true;
}

void Run::finishReplay() {
    const std::unique_ptr<Replay> done = std::move(replay_);
    rebuilding_ = false;
    const Plan before = graph_.plan();
    graph_.adopt(done->graph(), done->edit().changed);
    graph_.load(done->edit().target, schemas_);
    updateDecodePlans();
    const bool same = done->edit().changed.empty() &&
                      std::ranges::all_of(graph_.plan().stages, [&](const PlannedStage& stage) {
                          return before.find(stage.spec.id) != nullptr &&
                                 sameSettings(before.find(stage.spec.id)->spec, stage.spec);
                      });
    if (rewind_ && (!same || before.stages.size() != graph_.plan().stages.size()))
        rewind_->startOver();
    if (!same || !peek_)
        restartPeek();
    if (same)
        return;
    if (!done->edit().changed.empty() && !history_.complete() && !options_.headless)
        journal_.addNotice(
            fmt::format("Recomputed from the last {} messages, which is all that history holds.",
                        formatCount(history_.messages())));
    for (const auto& [id, inlet] : inlets_)
        if (inlet.feed->fillsTable && inlet.feed->lostBatches && done->edit().replayed.find(id) != nullptr)
            journal_.addNotice(
                fmt::format("History holds only a part of the table that {} fills, so recomputed rows may "
                            "lack their matches. Run again to load all of it.",
                            id));
    resendSnapshots_ = true;
    ++editsApplied_;
}

void Run::updateDecodePlans() {
    std::vector<Graph*> graphs = sideGraphs();
    graphs.push_back(&graph_);
    for (auto& [id, inlet] : inlets_) {
        const auto schema = schemas_.find(id);
        if (schema == schemas_.end())
            continue;
        Needs needs;
        for (const Graph* graph : graphs)
            if (const PlannedStage* source = graph->plan().find(id))
                needs.add(source->wanted);
        auto plan = std::make_shared<const DecodePlan>(*schema->second, needs);
        if (const auto old = inlet.feed->decodePlan.load(); !old || *old != *plan)
            inlet.feed->decodePlan = std::move(plan);
    }
}

} // namespace millrace
