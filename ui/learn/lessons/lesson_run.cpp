#include "ui/learn/lessons/lesson_run.h"

#include "kernels/cpu/cpu_device.h"
#include "pipeline/inspect/inspection.h"
#include "pipeline/models/model.h"
#include "pipeline/playground/lab/lab.h"
#include "ui/document/stages.h"
#include "ui/window/workbench.h"

namespace millrace {
namespace {

constexpr int checkMillis = 250;

/// A teacher's files lie beside the lesson, and not where the program was started.
void completePaths(const std::string& stageType, std::map<std::string, Param>& params,
                   const QString& folder) {
    const StageType* type = findStageType(stageType);
    for (auto& [name, value] : params) {
        const ParamType* param = type != nullptr ? type->param(name) : nullptr;
        if (auto* path = std::get_if<std::string>(&value);
            path != nullptr && param != nullptr && param->kind == ParamKind::InputPath && !path->empty() &&
            !path->starts_with(Model::demoPrefix))
            *path = (std::filesystem::path(folder.toStdString()) / *path).string();
    }
}

} // namespace

LessonRun::LessonRun(Workbench* workbench, LessonEntry entry, Lesson lesson)
    : workbench_(workbench), entry_(std::move(entry)), lesson_(std::move(lesson)), device_(makeCpuDevice()),
      toBeRun_(entry_.isOurs()) {
    for (StageSpec& stage : lesson_.pipeline.stages)
        completePaths(stage.type, stage.params, entry_.folder);
    for (Lesson::Goal& goal : lesson_.goals) {
        checks_.emplace_back(goal.check);
        for (auto& [id, params] : goal.solution.params)
            completePaths(lesson_.pipeline.find(id)->type, params, entry_.folder);
    }
    workbench->open(lesson_.pipeline);
    if (entry_.isOurs())
        workbench->allowKernels();
    if (lesson_.lab) {
        lab_ = workbench->link()->useLab();
        labResets_ = lab_->reset(lesson_.lab);
    }
    connect(workbench, &Workbench::ticked, this, &LessonRun::poll);
    sinceCheck_.start();
}

void LessonRun::solve() {
    if (isDone())
        return;
    const Lesson::Solution& solution = lesson_.goals[met_].solution;
    Document* document = workbench_->document();
    document->flush();
    for (const auto& [id, params] : solution.params) {
        if (const StageSpec* stage = document->pipeline().find(id); stage == nullptr)
            Q_EMIT workbench_->noticed(
                tr("The pipeline no longer has stage %1. Reset the lesson.").arg(QString::fromStdString(id)));
        else if (!entry_.isOurs())
            workbench_->distrust({{.type = stage->type, .params = params}});
        for (const auto& [name, value] : params) {
            document->endStep();
            document->setParam(id, name, value);
        }
    }
    document->endStep();
    // A run that has ended does not follow an edit of its source.
    if (entry_.isOurs() && std::ranges::any_of(document->pipeline().stages, [&](const StageSpec& stage) {
            return isSource(stage) && solution.params.contains(stage.id);
        }))
        workbench_->run();
    if (!solution.kafka.empty())
        lab_->set(applyLabSettings(lab_->settings(), solution.kafka));
    if (solution.press)
        lab_->act(*solution.press);
}

QString LessonRun::findObstacle(const LabState* lab) const {
    const Snapshot& snapshot = *workbench_->snapshot();
    if (lab != nullptr && !lab->failure.empty())
        return QString::fromStdString(lab->failure);
    if (toBeRun_ || (lab != nullptr && lab->resets < labResets_) || snapshot.state == RunState::Starting)
        return tr("Starting…");
    if (!workbench_->document()->isCurrent(snapshot) || snapshot.replaying)
        return tr("Working it out…");
    if (workbench_->withholdsKernels())
        return tr("Press Allow its kernels, above the canvas.");
    if (lab != nullptr && snapshot.state == RunState::Failed && !lab->settings.stopped.empty())
        return tr("Start the brokers in the lab, and then press Run.");
    for (const auto& [id, status] : snapshot.stages)
        if (std::ranges::count(status.diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity) > 0 ||
            status.runningOldSettings)
            return tr("Stage %1 does not run as it is set.").arg(QString::fromStdString(id));
    if (snapshot.state == RunState::Failed || (snapshot.state == RunState::Idle && snapshot.messages == 0))
        return tr("Press Run.");
    return {};
}

void LessonRun::poll() {
    if (toBeRun_ && (!lab_ || lab_->state()->resets >= labResets_)) {
        toBeRun_ = false;
        workbench_->run();
    }
    if (isDone() || !sinceCheck_.hasExpired(checkMillis))
        return;
    sinceCheck_.restart();
    // Resetting the lab clears a lag or mends a broker, which is no way to meet a goal.
    const std::shared_ptr<const LabState> lab = lab_ ? lab_->state() : nullptr;
    if (lab && lab->resets > labResets_) {
        labResets_ = lab->resets;
        met_ = 0;
    }
    workbench_->timeline().wake();
    obstacle_ = findObstacle(lab.get());
    const std::optional<Measures> measures = obstacle_.isEmpty() ? measure(lab.get()) : std::nullopt;
    readings_.clear();
    if (measures && checks_[met_].holds(*measures, *device_)) {
        if (++met_ == checks_.size())
            entry_.markDone();
    } else if (measures) {
        for (const std::string& name : checks_[met_].names())
            readings_.emplace_back(name, measures->contains(name) ? std::optional(measures->at(name))
                                                                  : std::nullopt);
    }
    Q_EMIT changed();
}

std::optional<Measures> LessonRun::measure(const LabState* lab) {
    const Snapshot& snapshot = *workbench_->snapshot();
    Measures measures;
    measureRun(measures, snapshot, workbench_->timeline().intervals());
    if (lab != nullptr)
        measureLab(measures, *lab);
    bool complete = true;
    for (const StageSpec& stage : workbench_->document()->pipeline().stages) {
        const auto status = snapshot.stages.find(stage.id);
        if (stage.type != "kernel" || status == snapshot.stages.end() || !status->second.view)
            continue;
        Probe& probe = probes_[stage.id];
        const bool edited = std::exchange(probe.revision, snapshot.revision) != snapshot.revision;
        probe.done = probe.done && !edited;
        if (edited || (!probe.errand.isRunning() && probe.rows != status->second.view))
            inspect(stage, status->second.view, probe);
        complete = complete && probe.done;
        measures.insert(probe.measures.begin(), probe.measures.end());
    }
    return complete ? std::optional(measures) : std::nullopt;
}

void LessonRun::inspect(const StageSpec& stage, const std::shared_ptr<const ViewData>& rows, Probe& probe) {
    probe.rows = rows;
    const auto take = [&probe](const Measures& measures) {
        probe.measures = measures;
        probe.done = true;
    };
    probe.errand.start(
        [stage, rows, take](const std::stop_token&) -> Errand::Finish {
            KernelLaunch launch = launchSettings(stage).value();
            launch.kernel = UserKernel::compile(stage.text("source"));
            Measures measures;
            measureKernel(measures, stage.id, inspectKernel(launch, std::get<TableData>(rows->content).rows));
            return [take, measures] { take(measures); };
        },
        [take](const QString& /*cause*/) { take({}); });
}

} // namespace millrace
