#include "pipeline/engine/history/edit.h"

#include <algorithm>

namespace millrace {
namespace {

const StageSpec* runningSpec(const Plan& running, const std::string& id) {
    const PlannedStage* stage = running.find(id);
    return stage != nullptr && stage->plan ? &stage->spec : nullptr;
}

bool isSink(const StageSpec& spec) {
    const StageType* type = findStageType(spec.type);
    return type != nullptr && type->category == Category::Sink;
}

std::set<std::string> runningSinks(const Pipeline& pipeline, const Plan& running) {
    std::set<std::string> sinks;
    for (const StageSpec& spec : pipeline.stages)
        if (const StageSpec* old = runningSpec(running, spec.id);
            old != nullptr && isSink(*old) && isSink(spec))
            sinks.insert(spec.id);
    return sinks;
}

Pipeline withRunningSinks(Pipeline pipeline, const Plan& running, bool writing) {
    std::set<std::string> fixed = runningSinks(pipeline, running);
    if (writing)
        fixed = running.withAncestors(std::move(fixed));
    std::erase_if(pipeline.stages,
                  [&](const StageSpec& spec) { return isSink(spec) || fixed.contains(spec.id); });
    for (const std::string& id : fixed)
        pipeline.stages.push_back(*runningSpec(running, id));
    return pipeline;
}

/// Puts back the running settings of the first stage that cannot run under new ones: because of an error
/// in its parameters, or because it is now fed by a stage that is not finished yet.
bool revertOne(Pipeline& pipeline, const Plan& plan, const Plan& running) {
    for (const PlannedStage& stage : plan.stages) {
        const StageSpec* old = runningSpec(running, stage.spec.id);
        if (stage.plan || old == nullptr || old->type != stage.spec.type)
            continue;
        const bool rewired = old->inputs != stage.spec.inputs;
        if (stage.hasError() ? !rewired && old->params != stage.spec.params : rewired) {
            *pipeline.find(stage.spec.id) = *old;
            return true;
        }
    }
    return false;
}

} // namespace

bool sameSettings(const StageSpec& a, const StageSpec& b) {
    return a.type == b.type && a.inputs == b.inputs && a.params == b.params;
}

bool sameState(const StageSpec& a, const StageSpec& b) {
    const StageType* type = findStageType(a.type);
    return type != nullptr && a.type == b.type && a.inputs == b.inputs &&
           std::ranges::all_of(type->params, [&](const ParamType& param) {
               return param.cosmetic || a.list(param.name) == b.list(param.name);
           });
}

Edit planEdit(const Pipeline& document, const Plan& running, bool writing, const Schemas& schemas,
              const std::filesystem::path& folder) {
    Pipeline wanted = withRunningSinks(document, running, writing);
    Plan plan = planPipeline(wanted, schemas, folder);
    while (revertOne(wanted, plan, running))
        plan = planPipeline(wanted, schemas, folder);

    const std::set<std::string> fixed =
        writing ? running.withAncestors(runningSinks(wanted, running)) : std::set<std::string>();
    const auto lacksColumns = [&](const std::string& id) {
        return plan.find(id)->plan->holdsRows && !fixed.contains(id) &&
               !running.find(id)->wanted.covers(plan.find(id)->wanted);
    };
    Edit edit{plan.runnable()};
    for (const StageSpec& spec : edit.target.stages) {
        const StageSpec* old = runningSpec(running, spec.id);
        const bool belowChange = std::ranges::any_of(
            spec.inputs, [&](const std::string& id) { return edit.changed.contains(id); });
        if (!isSink(spec) &&
            (belowChange || old == nullptr || !sameState(*old, spec) || lacksColumns(spec.id)))
            edit.changed.insert(spec.id);
    }
    const std::set<std::string> replayed = plan.withAncestors(edit.changed);
    for (const StageSpec& spec : edit.target.stages)
        if (replayed.contains(spec.id))
            edit.replayed.stages.push_back(spec);
    return edit;
}

} // namespace millrace
