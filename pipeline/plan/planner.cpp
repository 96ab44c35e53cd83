#include "pipeline/plan/planner.h"

#include "pipeline/kernel/user_kernel.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

template <class Items, class Name>
TextList namesOf(const Items& items, Name name) {
    TextList names;
    for (const auto& item : items)
        names.push_back(std::invoke(name, item));
    return names;
}

[[noreturn]] void fail(const StageSpec& spec, const std::string& message, const std::string& param = "") {
    throw PlanError({Diagnostic::Severity::Error, spec.id, message, param});
}

void checkNames(const StageSpec& spec, const StageType* type) {
    if (type == nullptr) {
        const TextList known = namesOf(stageTypes(), &StageType::name);
        const std::string hint = didYouMean(spec.type, known);
        fail(spec,
             fmt::format("There is no stage type {}.{}", spec.type,
                         hint.empty() ? fmt::format(" The types are {}.", fmt::join(known, ", ")) : hint));
    }
    for (const auto& param : spec.params) {
        if (type->param(param.first) != nullptr)
            continue;
        const TextList known = namesOf(type->params, &ParamType::name);
        const std::string hint = didYouMean(param.first, known);
        fail(spec, fmt::format("{} has no parameter {}.{}", type->title, param.first,
                               hint.empty() ? fmt::format(" It has {}.", fmt::join(known, ", ")) : hint));
    }
}

void checkWire(const Pipeline& pipeline, const StageSpec& spec, const StageType& type) {
    if (spec.inputs.empty() && type.inputs > 0)
        fail(spec, "It has no input. Wire a stage to it.");
    const int most = std::max(type.inputs, type.mostInputs);
    const auto wired = std::ssize(spec.inputs) - std::ranges::count(spec.inputs, std::string());
    if (type.inputs > 0 && std::ssize(spec.inputs) > most)
        fail(spec, fmt::format("{} takes {}, but has {}.", type.title,
                               most == 1 ? "one input" : fmt::format("at most {} inputs", most),
                               spec.inputs.size()));
    if (wired < type.inputs)
        fail(spec, type.tablePort >= 0
                       ? "It needs two inputs: the stream first, and then the table."
                       : fmt::format("It needs {} inputs. Wire another stage to it.", type.inputs));
    for (int port = 0; port < std::ssize(spec.inputs); ++port) {
        const std::string& input = spec.inputs[port];
        if (input.empty())
            continue;
        if (pipeline.find(input) == nullptr)
            fail(spec, fmt::format("Its input {} is not a stage.{}", input,
                                   didYouMean(input, namesOf(pipeline.stages, &StageSpec::id))));
        if (const auto refusal = refuseWire(pipeline, input, spec.id, port))
            fail(spec, *refusal);
    }
}

/// Writing over a file that the same run reads or writes would destroy data.
void checkOutputPaths(const Pipeline& pipeline, const StageSpec& spec, const StageType& type,
                      const std::filesystem::path& folder) {
    const auto same = [&](const std::string& written, const std::string& used) {
        return !written.empty() && written != "-" && overwrites(folder / written, folder / used);
    };
    for (const ParamType& written : type.params) {
        if (written.kind != ParamKind::OutputPath)
            continue;
        for (const StageSpec& other : pipeline.stages) {
            const StageType* otherType = findStageType(other.type);
            if (otherType == nullptr || other.id == spec.id)
                continue;
            for (const ParamType& used : otherType->params)
                if ((used.kind == ParamKind::InputPath || used.kind == ParamKind::OutputPath) &&
                    same(spec.text(written.name), other.text(used.name)))
                    fail(spec,
                         fmt::format("Stage {} {} {} too. Choose another file.", other.id,
                                     used.kind == ParamKind::InputPath ? "reads" : "writes",
                                     other.text(used.name)),
                         written.name);
        }
    }
}

/// A run that reads what it writes never ends, and fills the topic.
void checkTopicLoop(const Pipeline& pipeline, const PlannedStage& stage) {
    for (const std::string& id : stage.rowSources) {
        const StageSpec& source = *pipeline.find(id);
        const auto same = [&](const char* param) { return source.text(param) == stage.spec.text(param); };
        if (stage.is(Category::Sink) && id != stage.spec.id && !source.text("topic").empty() &&
            same("topic") && same("cluster") && same("brokers"))
            fail(stage.spec, loopRefusal(source), "topic");
    }
}

class Planner {
public:
    Planner(const Pipeline& pipeline, const Schemas& schemas, const std::filesystem::path& folder)
        : pipeline_(pipeline), schemas_(schemas), folder_(folder) {}

    Plan run() {
        for (const StageSpec& spec : pipeline_.stages)
            place(spec);
        for (auto stage = plan_.stages.rbegin(); stage != plan_.stages.rend(); ++stage)
            for (int port = 0; stage->plan && port < std::ssize(stage->inputs); ++port)
                plan_.stages[stage->inputs[port]].wanted.add(
                    port == stage->type->tablePort ? stage->findings.tableReads : inputNeeds(*stage));
        return std::move(plan_);
    }

private:
    /// Plans the stage after those above it, and gives its place. Gives -1 for one that is part of a loop.
    int place(const StageSpec& spec) {
        if (const auto [known, isNew] = places_.try_emplace(spec.id, -1); !isNew)
            return known->second;
        PlannedStage stage{spec, findStageType(spec.type)};
        placeInputs(stage);
        try {
            planStage(stage);
        } catch (const PlanError& error) {
            stage.findings.diagnostics.insert(stage.findings.diagnostics.begin(), error.diagnostic);
        } catch (const ExprError& error) {
            stage.findings.diagnostics.push_back({Diagnostic::Severity::Error, spec.id, error.what()});
        }
        plan_.stages.push_back(std::move(stage));
        return places_[spec.id] = static_cast<int>(plan_.stages.size()) - 1;
    }

    void placeInputs(PlannedStage& stage) {
        const int tablePort = stage.type != nullptr ? stage.type->tablePort : -1;
        for (const std::string& id : stage.spec.inputs) {
            // A stage that takes any number of inputs may have a port left free between them.
            if (id.empty() && stage.type != nullptr && stage.type->mostInputs > 0)
                continue;
            const bool table = std::ssize(stage.inputs) == tablePort;
            const StageSpec* above = pipeline_.find(id);
            const int input = stage.inputs.emplace_back(above != nullptr ? place(*above) : -1);
            if (input < 0)
                continue;
            const PlannedStage& feeder = plan_.stages[input];
            stage.sources.insert(feeder.sources.begin(), feeder.sources.end());
            if (!table)
                stage.rowSources.insert(feeder.rowSources.begin(), feeder.rowSources.end());
        }
        if (stage.rowSources.empty())
            stage.sources = stage.rowSources = {stage.spec.id};
    }

    void planStage(PlannedStage& stage) {
        if (stage.spec.extras.contains(withheldKey))
            fail(stage.spec, withheldMessage);
        checkNames(stage.spec, stage.type);
        checkWire(pipeline_, stage.spec, *stage.type);
        checkOutputPaths(pipeline_, stage.spec, *stage.type, folder_);
        checkTopicLoop(pipeline_, stage);
        Shape source;
        if (const auto schema = schemas_.find(stage.spec.id); schema != schemas_.end())
            source.schema = schema->second;
        std::vector<const Shape*> inputs;
        for (const int input : stage.inputs) {
            if (input < 0 || !plan_.stages[input].plan)
                return;
            inputs.push_back(&plan_.stages[input].plan->output);
        }
        if (inputs.empty())
            inputs.push_back(&source);
        if (const auto schema = schemas_.find(*stage.rowSources.begin());
            schema != schemas_.end() && schema->second)
            if (const auto learned = schema->second->learned.find(lessonKey(stage.spec));
                learned != schema->second->learned.end())
                stage.findings.learned = learned->second;
        Planning planning(stage.spec, *stage.type, inputs, folder_, stage.findings);
        stage.plan = stage.type->plan(planning);
    }

    static Needs inputNeeds(const PlannedStage& stage) {
        Needs needs = stage.findings.reads;
        if (!stage.plan->passesColumns)
            return needs;
        needs.all = needs.all || (stage.wanted.all && stage.plan->output.schema);
        for (const std::string& name : stage.wanted.names)
            if (!stage.plan->makes.contains(name))
                needs.names.insert(name);
        for (const Field& field : stage.plan->output.columns)
            if (stage.wanted.all && !needs.all && !stage.plan->makes.contains(field.name))
                needs.names.insert(field.name);
        return needs;
    }

    const Pipeline& pipeline_;
    const Schemas& schemas_;
    const std::filesystem::path& folder_;
    Plan plan_;
    std::map<std::string, int> places_;
};

} // namespace

bool overwrites(const std::filesystem::path& written, const std::filesystem::path& other) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const auto resolve = [&](const fs::path& path) {
        return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    };
    return !fs::is_character_file(written, ignored) && !fs::is_fifo(written, ignored) &&
           (resolve(written) == resolve(other) || fs::equivalent(written, other, ignored));
}

std::string lessonKey(const StageSpec& spec) {
    std::string key = spec.type;
    for (const auto& param : spec.params)
        key += fmt::format("\n{}={}", param.first, spec.text(param.first));
    return key;
}

std::string loopRefusal(const StageSpec& source) {
    return fmt::format(
        "These rows come from {}, by stage {}, so writing them there would feed them in again. "
        "Choose another topic.",
        source.text("topic"), source.id);
}

bool PlannedStage::hasError() const {
    return std::ranges::count(findings.diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity) > 0;
}

const PlannedStage* Plan::find(std::string_view id) const {
    const auto found =
        std::ranges::find_if(stages, [&](const PlannedStage& stage) { return stage.spec.id == id; });
    return found == stages.end() ? nullptr : &*found;
}

Pipeline Plan::runnable() const {
    Pipeline pipeline;
    for (const PlannedStage& stage : stages)
        if (stage.plan)
            pipeline.stages.push_back(stage.spec);
    return pipeline;
}

std::set<std::string> Plan::withAncestors(std::set<std::string> ids) const {
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage)
        for (const int input : stage->inputs)
            if (input >= 0 && ids.contains(stage->spec.id))
                ids.insert(stages[input].spec.id);
    return ids;
}

Pipeline Plan::leadingTo(const std::string& id) const {
    Pipeline pipeline = runnable();
    const std::set<std::string> ids =
        pipeline.find(id) != nullptr ? withAncestors({id}) : std::set<std::string>();
    std::erase_if(pipeline.stages, [&](const StageSpec& spec) { return !ids.contains(spec.id); });
    return pipeline;
}

std::set<std::string> Plan::tableSources() const {
    std::set<std::string> ids;
    for (const PlannedStage& stage : stages)
        if (stage.plan)
            std::ranges::set_difference(stage.sources, stage.rowSources, std::inserter(ids, ids.end()));
    return ids;
}

Plan planPipeline(const Pipeline& pipeline, const Schemas& schemas, const std::filesystem::path& folder) {
    return Planner(pipeline, schemas, folder).run();
}

} // namespace millrace
