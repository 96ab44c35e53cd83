#include "pipeline/engine/history/replay.h"

#include "pipeline/plan/latest_only.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// How many of the latest messages a shortened replay takes, at least.
constexpr int64_t enoughMessages = 4;

/// Images and models are slow, and all but the last frame would go to waste.
bool needsOnlyTheEnd(const Plan& plan) {
    const auto forgets = [](const PlannedStage& stage) {
        const auto* view = dynamic_cast<const LatestOnly*>(stage.plan.get());
        return stage.plan && !stage.is(Category::Sink) &&
               (view != nullptr ? view->showsOnlyLatest() : !stage.plan->keepsState());
    };
    return std::ranges::all_of(plan.stages, forgets) &&
           std::ranges::count_if(plan.stages,
                                 [](const PlannedStage& stage) { return stage.is(Category::Source); }) == 1 &&
           std::ranges::any_of(plan.stages,
                               [](const PlannedStage& stage) { return !stage.plan->output.tensors.empty(); });
}

bool showsNothing(const StageStatus& status) {
    const auto* frames = status.view ? std::get_if<FramesData>(&status.view->content) : nullptr;
    const auto* maps = status.view ? std::get_if<MapsData>(&status.view->content) : nullptr;
    return (frames == nullptr || frames->frames.empty()) && (maps == nullptr || maps->maps.empty());
}

} // namespace

Replay::Replay(Edit edit, Graph graph, const History& history, DecodePool& pool)
    : edit_(std::move(edit)), graph_(std::move(graph)), playback_(pool, history.columns()) {
    const auto& batches = history.all();
    const auto isOurs = [this](const FedBatch& batch) {
        return edit_.replayed.find(batch.feed->spec.id) != nullptr;
    };
    int64_t left = 0;
    for (const FedBatch& batch : batches)
        left += isOurs(batch) ? batch.raw->size() : 0;
    const bool mayShorten = needsOnlyTheEnd(graph_.plan());
    for (const FedBatch& batch : batches) {
        left -= isOurs(batch) ? batch.raw->size() : 0;
        if (!mayShorten || left < enoughMessages || !isOurs(batch)) {
            append(batch);
            continue;
        }
        // The result still stands for these messages.
        graph_.feed(batch.feed->spec.id, {.coverage = batch.coverage});
        shortened_ = true;
    }
}

void Replay::append(const FedBatch& batch) {
    if (edit_.replayed.find(batch.feed->spec.id) != nullptr)
        playback_.append(batch);
}

bool Replay::startOverIfShort(const History& history, std::shared_ptr<Device> device) {
    if (!std::exchange(shortened_, false))
        return false;
    graph_.broadcast({.refresh = true});
    if (std::ranges::none_of(graph_.plan().stages, [this](const PlannedStage& stage) {
            return stage.plan && stage.is(Category::View) && showsNothing(graph_.status(stage));
        }))
        return false;
    graph_.restart(std::move(device));
    for (const FedBatch& batch : history.all())
        append(batch);
    return true;
}

} // namespace millrace
