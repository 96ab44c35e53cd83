#include "pipeline/engine/history/rewind.h"

#include <algorithm>

namespace millrace {

Rewind::Rewind(const RunAccess& run, const History& history, const Plan& live)
    : run_(run), history_(history), live_(live), playback_(run.pool, run.columns) {}

void Rewind::moveTo(int64_t place) {
    wanted_ = std::clamp(place, history_.start(), history_.end());
    due_ = true;
}

void Rewind::startOver() {
    graph_.reset();
    playback_.clear();
    goal_.reset();
    due_ = true;
}

void Rewind::replan(const Schemas& schemas) {
    if (graph_)
        graph_->replan(schemas);
}

bool Rewind::step() {
    if (!goal_) {
        if (!due_)
            return false;
        setOut();
    }
    if (playback_.empty()) {
        arrive();
        return true;
    }
    const auto job = playback_.pop();
    if (!job)
        return false;
    const FedBatch& batch = job->batch;
    const int64_t size = batch.raw->size();
    if (sparedLeft_ > 0) {
        --sparedLeft_;
        run_.pass(*graph_, *job, 0, batch.raw->size());
        return true;
    }
    const auto rowAt = [&](int64_t place) {
        return static_cast<int32_t>(std::clamp<int64_t>(place - batch.place, 0, size));
    };
    const int32_t end = rowAt(goal_.value_or(place_));
    run_.pass(*graph_, *job, rowAt(place_), end);
    place_ = batch.place + end;
    nextNumber_ = batch.number + (end == size ? 1 : 0);
    now_ = batch.raw->receivedAt;
    return true;
}

void Rewind::setOut() {
    due_ = false;
    // Reading goes on meanwhile, so history may have lost the place, or what lies just ahead of the stages.
    wanted_ = std::max(wanted_, history_.start());
    if (!graph_ || wanted_ < place_ || place_ < history_.start()) {
        Pipeline stages = live_.runnable();
        std::erase_if(stages.stages,
                      [&](const StageSpec& spec) { return live_.find(spec.id)->is(Category::Sink); });
        graph_ = run_.makeGraph(stages);
        place_ = history_.start();
        nextNumber_ = 0;
        sparedLeft_ = history_.spared().size();
        for (const FedBatch& batch : history_.spared())
            playback_.append(batch);
    }
    goal_ = wanted_;
    for (const FedBatch& batch : history_.batches()) {
        // The silence after a message belongs to it, since that is when its window closes.
        const bool reached =
            batch.raw->size() == 0 ? batch.place <= wanted_ : std::max(batch.place, place_) < wanted_;
        if (reached && batch.number >= nextNumber_)
            playback_.append(batch);
    }
}

void Rewind::arrive() {
    graph_->broadcast({.now = now_, .refresh = true});
    auto still = std::make_shared<Still>();
    still->place = goal_.value_or(place_);
    for (const PlannedStage& stage : graph_->plan().stages)
        if (stage.plan)
            still->stages[stage.spec.id] = graph_->status(stage);
    still_ = std::move(still);
    goal_.reset();
}

} // namespace millrace
