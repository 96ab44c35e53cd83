// The edits that add stages.
#include "ui/document/document.h"

#include "ui/document/layout.h"
#include "ui/document/stages.h"

namespace millrace {
namespace {

/// Returns the stage's id.
std::string append(Pipeline& pipeline, StageSpec stage) {
    stage.id = pipeline.freeId(stage.id.empty() ? stage.type : stage.id);
    if (!stage.position)
        stage.position = spotFor(pipeline, stage);
    pipeline.stages.push_back(std::move(stage));
    return pipeline.stages.back().id;
}

/// The stage and everything that it feeds.
std::set<std::string> downstream(const Pipeline& pipeline, const std::string& id) {
    std::set<std::string> found{id};
    for (size_t known = 0; std::exchange(known, found.size()) != found.size();)
        for (const StageSpec& stage : pipeline.stages)
            if (std::ranges::any_of(stage.inputs,
                                    [&](const std::string& input) { return found.contains(input); }))
                found.insert(stage.id);
    return found;
}

/// `filter2` is copied as `filter3`, not as `filter22`.
std::string copyId(const Pipeline& pipeline, const std::string& id) {
    const std::string stem = id.substr(0, id.find_last_not_of("0123456789") + 1);
    return pipeline.find(id) ? pipeline.freeId(stem.empty() ? id : stem) : id;
}

void shift(Pipeline& pipeline, double x, double y) {
    for (StageSpec& stage : pipeline.stages)
        stage.position = {stage.position->x + x, stage.position->y + y};
}

Position topLeft(const Pipeline& pipeline) {
    Position corner = *pipeline.stages.front().position;
    for (const StageSpec& stage : pipeline.stages)
        corner = {std::min(corner.x, stage.position->x), std::min(corner.y, stage.position->y)};
    return corner;
}

} // namespace

std::string Document::addStage(StageSpec stage) {
    flush();
    const QString title = tr("Add %1").arg(stageTitle(stage));
    const bool wired = !stage.inputs.empty();
    State next = state_;
    std::string id = append(next.pipeline, std::move(stage));
    next.selection = {.stages = {id}};
    commitWiring(title, std::move(next), id, wired);
    return id;
}

void Document::addChain(std::vector<StageSpec> stages) {
    flush();
    const QString title = tr("Add %1").arg(stageTitle(stages.back()));
    State next = state_;
    std::string id;
    for (StageSpec& stage : stages) {
        if (!id.empty())
            stage.inputs = {id};
        id = append(next.pipeline, std::move(stage));
    }
    next.selection = {.stages = {id}};
    commit(title, std::move(next));
}

std::string Document::addAfterSelection(StageSpec stage) {
    flush();
    if (selection().stages.empty() && selection().wires.size() == 1) {
        const Port port = *selection().wires.begin();
        return insertStage(std::move(stage), port);
    }
    if (const StageSpec* selected = selectedStage()) {
        const StageSpec* from = hasOutput(*selected) ? selected : feeder(pipeline(), {selected->id});
        if (from && !refuseAfter(stage, from->id))
            stage.inputs = {from->id};
    }
    return addStage(std::move(stage));
}

std::optional<std::string> Document::refuseAfter(const StageSpec& stage, const std::string& from) const {
    Pipeline trial = pipeline();
    const std::string id = append(trial, stage);
    return refuseWire(trial, from, id, 0);
}

bool Document::canInsert(const StageSpec& stage, const Port& wire) const {
    const StageSpec* from = feeder(pipeline(), wire);
    if (!from || refuseAfter(stage, from->id))
        return false;
    Pipeline trial = pipeline();
    const std::string id = append(trial, stage);
    trial.find(id)->inputs = {from->id};
    return !refuseWire(trial, id, wire.stage, wire.index);
}

const StageSpec* Document::selectedWireStart() const {
    const bool oneWire = selection().stages.empty() && selection().wires.size() == 1;
    const StageSpec* from = oneWire ? feeder(pipeline(), *selection().wires.begin()) : nullptr;
    return from != nullptr ? nearestKept(pipeline(), from->id) : nullptr;
}

std::string Document::insertStage(StageSpec stage, const Port& wire) {
    flush();
    const StageSpec* from = feeder(pipeline(), wire);
    const bool fits = canInsert(stage, wire);
    if (from && !refuseAfter(stage, from->id))
        stage.inputs = {from->id};
    if (!fits)
        return addStage(std::move(stage));

    const QString title = tr("Insert %1").arg(stageTitle(stage));
    State next = state_;
    const Position end = *pipeline().find(wire.stage)->position;
    const Position spot{from->position->x + columnPitch, end.y};
    for (const std::string& id : downstream(pipeline(), wire.stage))
        next.pipeline.find(id)->position->x += std::max(0.0, spot.x + columnPitch - end.x);
    stage.position = isFree(next.pipeline, spot) ? std::optional(spot) : std::nullopt;
    std::string id = append(next.pipeline, std::move(stage));
    setInput(*next.pipeline.find(wire.stage), wire.index, id);
    next.selection = {.stages = {id}};
    commitWiring(title, std::move(next), id, true);
    return id;
}

void Document::paste(Pipeline fragment, std::optional<Position> corner) {
    if (fragment.stages.empty())
        return;
    flush();
    Q_EMIT aboutToPaste(fragment.stages);
    layOut(fragment);
    if (corner) {
        const Position now = topLeft(fragment);
        shift(fragment, corner->x - now.x, corner->y - now.y);
    } else {
        const auto isClear = [&](const StageSpec& stage) { return isFree(pipeline(), *stage.position); };
        while (!std::ranges::all_of(fragment.stages, isClear))
            shift(fragment, 0, rowPitch);
    }

    State next{pipeline(), {}};
    std::map<std::string, std::string> newIds;
    for (StageSpec& stage : fragment.stages) {
        const std::string oldId = std::exchange(stage.id, copyId(next.pipeline, stage.id));
        newIds[oldId] = append(next.pipeline, stage);
        next.selection.stages.insert(newIds[oldId]);
    }
    for (const std::string& id : next.selection.stages) {
        StageSpec& stage = *next.pipeline.find(id);
        for (int port = 0; port < std::ssize(stage.inputs); ++port) {
            const std::string input = stage.inputs[port];
            setInput(stage, port,
                     newIds.contains(input)   ? newIds[input]
                     : pipeline().find(input) ? input
                                              : "");
        }
    }
    commit(tr("Paste"), std::move(next));
}

bool Document::canAddBefore(const StageSpec& stage, const Port& port) const {
    Pipeline trial = pipeline();
    const std::string id = append(trial, stage);
    return !refuseWire(trial, id, port.stage, port.index);
}

std::string Document::addBefore(StageSpec stage, const Port& port) {
    flush();
    if (!canAddBefore(stage, port))
        return addStage(std::move(stage));
    const QString title = tr("Add %1").arg(stageTitle(stage));
    State next = state_;
    std::string id = append(next.pipeline, std::move(stage));
    setInput(*next.pipeline.find(port.stage), port.index, id);
    next.selection = {.stages = {id}};
    commitWiring(title, std::move(next), port.stage, true);
    return id;
}

} // namespace millrace
