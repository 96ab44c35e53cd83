// How a run measures and describes itself.
#include "pipeline/engine/run/run.h"

#include <algorithm>

namespace millrace {
namespace {

constexpr double loadSeconds = 2;

} // namespace

void Run::sampleMeters() {
    const double seconds = static_cast<double>(steadyMicros() - startedAt_) / 1e6;
    int64_t lag = 0;
    for (auto& [id, inlet] : inlets_) {
        lag += inlet.lag();
        inlet.waiting.sample(seconds, static_cast<double>(inlet.feed->waitedMicros) / 1e6);
    }
    meter_.sample(seconds, lag);
    std::erase_if(stageMeters_,
                  [&](const auto& entry) { return graph_.plan().find(entry.first) == nullptr; });
    for (const PlannedStage& stage : graph_.plan().stages) {
        if (!stage.plan)
            continue;
        const std::string& id = stage.spec.id;
        const auto inlet = inlets_.find(id);
        stageMeters_[id].rows.sample(seconds, static_cast<double>(graph_.traffic(id)));
        stageMeters_[id].busy.sample(
            seconds, inlet == inlets_.end() ? graph_.busySeconds(id)
                                            : inlet->second.decodeSeconds /
                                                  static_cast<double>(std::max<size_t>(1, pool_.threads())));
    }
}

void Run::describe(Snapshot& snapshot) {
    journal_.describe(snapshot);
    meter_.describe(snapshot);
    snapshot.historyMessages = history_.messages();
    snapshot.historyBytes = history_.bytes();
    snapshot.columnBytes = history_.columns().bytes();
    snapshot.historyStart = history_.start();
    snapshot.historyEnd = history_.end();
    snapshot.shownPlace = shownPlace_;
    snapshot.replaying = replaying();
    snapshot.peeked = peeked();
    if (!options_.headless)
        snapshot.latestMessages =
            previewMessages(history_.batches(), still() != nullptr ? still()->place : history_.end());
    std::erase_if(statuses_, [&](const auto& entry) { return graph_.plan().find(entry.first) == nullptr; });
    for (const PlannedStage& stage : graph_.plan().stages) {
        if (!stage.plan)
            continue;
        // A failed device cannot be asked, so what it last showed stays.
        StageStatus& status = snapshot.stages[stage.spec.id] = statuses_[stage.spec.id] =
            halted_ || rebuilding_ ? statuses_[stage.spec.id] : graph_.status(stage);
        const StageMeter& meter = stageMeters_[stage.spec.id];
        const bool flowing = reading_ && !halted_;
        status.rowsPerSecond = flowing ? meter.rows.steadyRate() : 0;
        status.recentRates = meter.rows.recent();
        status.load = flowing ? std::clamp(meter.busy.rate(loadSeconds), 0.0, 1.0) : 0;
        if (const auto inlet = inlets_.find(stage.spec.id); inlet != inlets_.end()) {
            status.note = inlet->second.note();
            // With no window, the notices have said it.
            if (std::string trouble = inlet->second.trouble(); !trouble.empty() && !options_.headless)
                status.diagnostics.push_back(
                    {Diagnostic::Severity::Warning, stage.spec.id, std::move(trouble)});
            if (const auto schema = schemas_.find(stage.spec.id); schema != schemas_.end())
                status.schema = schema->second;
            status.heldBack = flowing ? std::clamp(inlet->second.waiting.rate(loadSeconds), 0.0, 1.0) : 0;
            status.rowsIn = inlet->second.messages;
            status.millisPerBatch = inlet->second.decodeMillis;
        }
    }
    if (still() != nullptr)
        describeStill(snapshot);
    snapshot.progress = inlets_.empty() ? std::nullopt : std::optional(1.0);
    for (const auto& [id, inlet] : inlets_)
        snapshot.progress = std::min(snapshot.progress, inlet.progress());
}

} // namespace millrace
