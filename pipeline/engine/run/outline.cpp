#include "pipeline/engine/run/outline.h"

#include "pipeline/engine/run/run.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// Whether both read the same messages, if not from the same place.
bool sameOrigin(const StageSpec& a, const StageSpec& b) {
    const StageType* type = findStageType(a.type);
    return type != nullptr && a.type == b.type &&
           std::ranges::all_of(type->params, [&](const ParamType& param) {
               return param.name == "from" || param.name == "until" ||
                      a.text(param.name) == b.text(param.name);
           });
}

void explainDifference(const PlannedStage& stage, const Run& run, StageStatus& status) {
    const StageSpec* running = run.target(stage.spec.id);
    status.runningOldSettings = running != nullptr && !sameSettings(*running, stage.spec);
    if (!run.reading() || !stage.plan ||
        !(status.runningOldSettings || (!running && stage.is(Category::Sink))))
        return;
    status.diagnostics.push_back({Diagnostic::Severity::Warning, stage.spec.id,
                                  stage.is(Category::Sink)
                                      ? "A sink starts or changes only with a new run."
                                      : "This stage feeds a sink, so it changes only with a new run."});
}

} // namespace

void Outline::setDocument(Pipeline document, std::filesystem::path folder) {
    const Pipeline old = std::exchange(document_, std::move(document));
    const auto stale = [&](const auto& entry) {
        return !old.find(entry.first) || !isCurrent(*old.find(entry.first));
    };
    std::erase_if(schemas_, stale);
    std::erase_if(troubles_, stale);
    folder_ = std::move(folder);
    plan_.reset();
}

void Outline::forgetSources() {
    schemas_.clear();
    troubles_.clear();
    plan_.reset();
}

bool Outline::isCurrent(const StageSpec& source) const {
    const StageSpec* current = document_.find(source.id);
    return current != nullptr && sameOrigin(*current, source);
}

void Outline::learn(const StageSpec& source, std::shared_ptr<const Schema> schema) {
    if (!isCurrent(source) || schemas_[source.id] == schema)
        return;
    schemas_[source.id] = std::move(schema);
    troubles_.erase(source.id);
    plan_.reset();
}

void Outline::setTrouble(const StageSpec& source, const std::string& message) {
    if (isCurrent(source))
        troubles_[source.id] = message;
}

const Plan& Outline::plan() {
    if (!plan_)
        plan_ = planPipeline(document_, schemas_, folder_);
    return *plan_;
}

/// The output of `stage`. While a stage that passes its input on is unfinished, that input.
const Shape* Outline::nearestShape(const PlannedStage& stage) const {
    if (stage.plan)
        return &stage.plan->output;
    const bool passes = stage.input() >= 0 && stage.type != nullptr && stage.type->output == Output::AsInput;
    return passes ? nearestShape(plan_->stages[stage.input()]) : nullptr;
}

void Outline::describe(Snapshot& snapshot, const Run* run) {
    std::erase_if(snapshot.stages, [&](const auto& entry) { return document_.find(entry.first) == nullptr; });
    const auto columnsOf = [&](const PlannedStage& stage) {
        const PlannedStage* running =
            run != nullptr && !stage.plan ? run->plan().find(stage.spec.id) : nullptr;
        const Shape* shape =
            running != nullptr && running->plan ? &running->plan->output : nearestShape(stage);
        return shape != nullptr ? shape->all() : std::vector<Field>{};
    };
    for (const PlannedStage& stage : plan().stages) {
        StageStatus& status = snapshot.stages[stage.spec.id];
        const auto& found = stage.findings.diagnostics;
        status.diagnostics.insert(status.diagnostics.begin(), found.begin(), found.end());
        if (const auto trouble = troubles_.find(stage.spec.id); trouble != troubles_.end())
            status.diagnostics.push_back({Diagnostic::Severity::Warning, stage.spec.id, trouble->second});
        // Before any message is known, a proposal would be a guess that could not be taken back.
        if (std::ranges::all_of(stage.sources, [&](const std::string& id) {
                return schemas_.contains(id) && schemas_.at(id);
            }))
            status.proposals = stage.findings.proposals;
        status.facts = stage.findings.facts;
        status.outputColumns = columnsOf(stage);
        if (stage.input() >= 0)
            status.inputColumns = columnsOf(plan_->stages[stage.input()]);
        if (!stage.plan && !stage.hasError() && status.note.empty())
            status.note = "waits for the stage above";
        if (run != nullptr)
            explainDifference(stage, *run, status);
        // While the pattern differs from the one that has run, the samples show what it would do.
        if (!status.preview || status.runningOldSettings || (run != nullptr && run->replaying()))
            status.preview = stage.findings.preview;
    }
}

} // namespace millrace
