#include "pipeline/headless/headless_run.h"

#include "pipeline/capture/capture.h"
#include "pipeline/engine/engine.h"
#include "pipeline/formats/writing/output_file.h"
#include "pipeline/headless/group_run.h"
#include "pipeline/headless/run_report.h"
#include "pipeline/plan/planner.h"
#include "pipeline/stopping/stragglers.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace millrace {
namespace {

Param settingValue(const StageSpec& stage, const std::string& name, const std::string& text) {
    const StageType* type = findStageType(stage.type);
    const ParamType* param = type != nullptr ? type->param(name) : nullptr;
    if (param == nullptr || !param->isList() || !text.starts_with('['))
        return text;
    const auto list = nlohmann::json::parse(text, nullptr, false);
    if (!list.is_array() ||
        !std::all_of(list.begin(), list.end(), [](const auto& item) { return item.is_string(); }))
        throw PipelineError(
            fmt::format(R"(--set {}.{}: write a list as JSON, such as ["a", "b"].)", stage.id, name));
    return list.get<TextList>();
}

void applySetting(Pipeline& pipeline, const std::string& setting) {
    const size_t equals = setting.find('=');
    const size_t dot = setting.rfind('.', equals);
    if (equals == std::string::npos || dot == std::string::npos)
        throw PipelineError(fmt::format("--set takes ID.PARAM=VALUE, not {}.", setting));
    const std::string id = setting.substr(0, dot);
    const std::string name = setting.substr(dot + 1, equals - dot - 1);
    StageSpec* stage = pipeline.find(id);
    if (stage == nullptr) {
        TextList ids;
        for (const StageSpec& other : pipeline.stages)
            ids.push_back(other.id);
        throw PipelineError(
            fmt::format("--set: there is no stage {}. The stages are {}.", id, fmt::join(ids, ", ")));
    }
    stage->params[name] = settingValue(*stage, name, setting.substr(equals + 1));
}

/// The planner keeps stages from writing over each other's files. These two files are unknown to it.
void checkOwnFiles(const HeadlessJob& job, const Pipeline& pipeline) {
    const std::filesystem::path folder = std::filesystem::path(job.file).parent_path();
    const bool statsToFile = !job.statsFile.empty() && job.statsFile != "-";
    if (statsToFile && overwrites(job.statsFile, job.file))
        throw PipelineError("--stats would overwrite the pipeline file. Choose another file.");
    for (const StageSpec& stage : pipeline.stages) {
        const StageType* type = findStageType(stage.type);
        for (const ParamType& param :
             type != nullptr ? std::span(type->params) : std::span<const ParamType>()) {
            const std::string name = stage.text(param.name);
            if ((param.kind != ParamKind::InputPath && param.kind != ParamKind::OutputPath) || name.empty() ||
                name == "-")
                continue;
            if (statsToFile && overwrites(job.statsFile, folder / name))
                throw PipelineError(
                    fmt::format("--stats would overwrite {}, which stage {} uses.", name, stage.id));
            if (param.kind == ParamKind::OutputPath && overwrites(folder / name, job.file))
                throw PipelineError(fmt::format("Stage {} would overwrite the pipeline file.", stage.id));
        }
    }
}

bool hasSink(const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.stages, [](const StageSpec& stage) {
        const StageType* type = findStageType(stage.type);
        return type != nullptr && type->category == Category::Sink;
    });
}

/// A cluster that cannot be resolved is a fault of the arguments, so it is found before the run.
void resolveClusters(const Pipeline& pipeline, const Connect& connect) {
    for (const StageSpec& stage : pipeline.stages)
        if (const StageType* type = findStageType(stage.type);
            type && type->param("brokers") && !stage.text("topic").empty())
            connect(stage.text("cluster"), stage.text("brokers"));
}

/// An engine may be in a long step, after which nothing is left to do.
struct LeaveBehind {
    void operator()(Engine* engine) const {
        const bool busy = engine->snapshot()->finishing;
        releaseAside(std::shared_ptr<Engine>(engine), std::chrono::milliseconds(busy ? 0 : 100));
    }
};

Snapshot runAlone(Engine& engine, RunReport& report, const std::stop_token& stop) {
    auto snapshot = engine.snapshot();
    engine.start();
    const std::stop_callback onStop(stop, [&] { engine.stop(); });
    do {
        snapshot = engine.nextSnapshot(snapshot, std::chrono::seconds(1));
        report.progress(*snapshot);
    } while (isLive(snapshot->state) ||
             (snapshot->state == RunState::Idle && snapshot->metrics.empty() && !snapshot->finishing));
    return *snapshot;
}

} // namespace

bool runHeadless(const HeadlessJob& job, const Connect& connect, const std::stop_token& stop) {
    if (isCaptureFile(job.file))
        throw PipelineError("That is a capture, which only the window opens: leave out `run`.");
    Pipeline pipeline = loadPipeline(job.file);
    for (const std::string& setting : job.settings)
        applySetting(pipeline, setting);
    pipeline = withoutBypassed(pipeline);
    RunReport report(pipeline);

    const EngineOptions options{.device = job.device,
                                .connect = connect,
                                .batchRows = job.batchRows,
                                .headless = true,
                                .stopWithin = job.stopWithin,
                                .sinks = job.sinks};
    const std::filesystem::path folder = std::filesystem::path(job.file).parent_path();
    const std::unique_ptr<Engine, LeaveBehind> engine(new Engine(options));
    engine->setPipeline(pipeline, folder);
    auto snapshot = engine->snapshot();
    while (snapshot->revision == 0) {
        if (stop.stop_requested())
            return true;
        snapshot = engine->nextSnapshot(snapshot, std::chrono::milliseconds(100));
    }
    if (const std::string errors = report.errors(*snapshot, false); !errors.empty())
        throw PipelineError(errors);
    checkOwnFiles(job, pipeline);
    const auto split = job.group ? std::optional(sharing::Split(pipeline, folder)) : std::nullopt;
    resolveClusters(pipeline, connect);
    if (!hasSink(pipeline) && !pipeline.stages.empty())
        fmt::print(stderr,
                   "warning: The pipeline has no write_file or write_topic stage, so no rows are written.\n");
    std::optional<OutputFile> stats;
    if (!job.statsFile.empty())
        stats.emplace(job.statsFile);

    Snapshot end = split && job.group ? runInGroup(*job.group, *split, folder, options, stop)
                                      : runAlone(*engine, report, stop);
    // A worker adds stages of its own.
    std::erase_if(end.stages, [&](const auto& entry) { return pipeline.find(entry.first) == nullptr; });
    report.summary(end);
    if (stats) {
        stats->write(report.statsJson(end));
        stats->close();
    }
    if (end.badPipeline) {
        const std::string errors = report.errors(end, true);
        throw PipelineError(errors.empty() ? end.failure : errors);
    }
    if (end.state == RunState::Failed)
        fmt::print(stderr, "millrace: {}{}\n", end.failure,
                   stop.stop_requested() && end.failure.starts_with("Stopped ")
                       ? " --stop-within allows more time."
                       : "");
    return end.state != RunState::Failed;
}

} // namespace millrace
