#include "ui/window/workbench.h"

#include "pipeline/capture/capture.h"
#include "pipeline/engine/engine.h"
#include "pipeline/kafka/read_range.h"
#include "pipeline/kernel/templates.h"
#include "pipeline/kernel/user_kernel.h"
#include "pipeline/profile/profiler.h"
#include "pipeline/timing/timeline.h"
#include "pipeline/trace/traced.h"
#include "ui/kafka/background.h"
#include "ui/panels/figures.h"
#include "ui/window/last_words.h"

#include <QSettings>

#include <ctime>

namespace millrace {
namespace {

constexpr int pollMillis = 50;
/// While the user waits for the outcome of an edit or a move through history, and while curves flow.
constexpr int eagerPollMillis = 10;
constexpr int resultsMillis = 240;
/// While curves flow, all else is looked at only this often.
constexpr int flowingBeatMillis = 95;
/// Curves wait until the UI thread has worked for no more than this share of the time since the last ones.
constexpr int curvesShare = 4;
constexpr int64_t largeBacklog = 1'000'000;
constexpr int backlogMillis = 480;
constexpr size_t profiledBacklog = size_t{32} << 20;
constexpr auto historyKey = "history/bytes";

size_t savedHistoryLimit() {
    const qlonglong saved = QSettings().value(historyKey).toLongLong();
    return saved > 0 ? static_cast<size_t>(saved) : defaultHistoryBytes;
}

/// On a machine with few cores, drawing would take a tenth of them from a run that has much to read.
bool hasBacklog(const Snapshot& snapshot) {
    return snapshot.state == RunState::Running && !snapshot.metrics.empty() &&
           snapshot.metrics.back().lag > largeBacklog;
}

int64_t threadCpuMillis() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000 + time.tv_nsec / 1'000'000;
}

/// One of our own templates needs no leave.
bool isForeignKernel(const StageSpec& stage) {
    return stage.type == "kernel" && !stage.text("source").empty() &&
           std::ranges::count(kernelTemplates(), stage.text("source"), &KernelTemplate::source) == 0;
}

} // namespace

Workbench::Workbench(const WorkbenchOptions& options)
    : link_(options.playgroundRate), device_(options.device), historyLimit_(savedHistoryLimit()),
      profiler_(std::make_shared<Profiler>(profiledBacklog)), timeline_(std::make_shared<Timeline>()),
      engine_(std::make_shared<Engine>(EngineOptions{.device = device_,
                                                     .connect = link_.connector(),
                                                     .historyBytes = historyLimit_,
                                                     .profiler = profiler_,
                                                     .timeline = timeline_})),
      snapshot_(std::make_shared<const Snapshot>()), results_(snapshot_) {
    profiler_->setAwake(false);
    connect(&document_, &Document::replaced, this, [this] {
        engine_->reset();
        setCaptureName({});
        withheld_.clear();
        allowed_.clear();
        distrust(document_.pipeline().stages);
    });
    connect(&document_, &Document::aboutToPaste, this, &Workbench::distrust);
    connect(&document_, &Document::meaningChanged, this, &Workbench::handOverPipeline);
    connect(&document_, &Document::meaningChanged, this, &Workbench::followSelection);
    connect(&document_, &Document::selectionChanged, this, &Workbench::followSelection);
    connect(&document_, &Document::sourceChanged, this, &Workbench::sample);
    connect(&link_, &ClusterLink::choiceChanged, this, &Workbench::followCluster);
    connect(&link_, &ClusterLink::lockChanged, this, &Workbench::followLock);
    connect(&timer_, &QTimer::timeout, this, &Workbench::poll);
    timer_.start(pollMillis);
    sinceBeat_.start();
    sinceSnapshot_.start();
    sinceCurves_.start();
    sinceResults_.start();
    sinceRequest_.start();
}

Workbench::~Workbench() {
    document_.disconnect(this);
    retireEngine(std::move(engine_), snapshot_);
    releaseInBackground(std::move(profiler_));
}

void Workbench::handOverPipeline() {
    Pipeline pipeline = document_.pipeline();
    for (StageSpec& stage : pipeline.stages) {
        stage.extras.erase(withheldKey);
        if (isWithheld(stage))
            stage.extras[withheldKey] = "true";
        else if (stage.type == "kernel")
            allowed_.insert(stage.text("source"));
    }
    Q_EMIT withholdingChanged();
    document_.setRevision(engine_->setPipeline(std::move(pipeline), document_.folder()));
    expectNews();
}

bool Workbench::isWithheld(const StageSpec& stage) const {
    return stage.type == "kernel" && withheld_.contains(stage.text("source"));
}

bool Workbench::withholdsKernels() const {
    return std::ranges::any_of(document_.pipeline().stages,
                               [this](const StageSpec& stage) { return isWithheld(stage); });
}

void Workbench::allowKernels() {
    // One that has been deleted may yet come back by undoing.
    for (const StageSpec& stage : document_.pipeline().stages)
        withheld_.erase(stage.text("source"));
    handOverPipeline();
}

void Workbench::distrust(const std::vector<StageSpec>& stages) {
    for (const StageSpec& stage : stages)
        if (isForeignKernel(stage) && !allowed_.contains(stage.text("source")))
            withheld_.insert(stage.text("source"));
}

void Workbench::open(Pipeline pipeline, const QString& path) {
    const auto named = takeSharedCluster(pipeline);
    // The run must end before the cluster changes, or it would restart there.
    document_.reset();
    if (named)
        link_.choose(*named);
    document_.reset(std::move(pipeline), path);
}

void Workbench::save(const QString& path) {
    document_.save(path);
    // The cluster goes only into the file: in the document it would be an edit that restarts the run.
    if (readsChosenCluster()) {
        document_.undoStack()->resetClean();
        savePipeline(withCluster(document_.pipeline(), link_.choice()), document_.path().toStdString());
        document_.undoStack()->setClean();
    }
}

void Workbench::openCapture(std::shared_ptr<const Capture> capture, const QString& name) {
    document_.reset(capture->pipeline);
    engine_->setCapture(std::move(capture));
    setCaptureName(name);
    run();
}

void Workbench::leaveCapture() {
    engine_->setCapture(nullptr);
    setCaptureName({});
}

void Workbench::setCaptureName(const QString& name) {
    if (std::exchange(captureName_, name) != name)
        Q_EMIT captureChanged();
}

std::future<std::shared_ptr<const Capture>> Workbench::takeCapture() {
    document_.flush();
    return engine_->takeCapture();
}

bool Workbench::readFromToolbar(const StageSpec& source) const {
    // Before a run there are only samples, which follow the toolbar.
    return source.type == "kafka" && followsToolbar(source) && captureName_.isEmpty() &&
           (snapshot_->historyMessages == 0 || readFrom_ == link_.choice());
}

void Workbench::run() {
    readFrom_ = link_.choice();
    document_.flush();
    if (readsChosenCluster())
        link_.open();
    reportedFailure_.clear();
    Q_EMIT failureOutdated();
    timeline_->wake();
    engine_->start();
}

void Workbench::setPaused(bool paused) {
    engine_->setPaused(paused);
    expectNews();
}

void Workbench::stop() {
    engine_->stop();
}

void Workbench::rewindTo(int64_t place) {
    engine_->rewindTo(place);
    expectNews();
}

void Workbench::step() {
    engine_->step();
    expectNews();
}

std::future<Traced> Workbench::trace(TraceRequest request) {
    return engine_->trace(std::move(request));
}

void Workbench::followSelection() {
    const StageSpec* above = document_.selectedWireStart();
    engine_->peek(above != nullptr ? above->id : "");
}

void Workbench::readAgain() {
    const std::shared_ptr<const Snapshot> run = snapshot_;
    // Or the edits below would have the old run read too, and its sinks write.
    stop();
    for (const StageSpec& stage : std::vector(document_.pipeline().stages)) {
        const auto status = run->stages.find(stage.id);
        if (stage.type != "kafka" || status == run->stages.end() || status->second.coverage.from == noTime ||
            !movesWithTime(stage.text("from")))
            continue;
        const std::string from = formatTimestamp(status->second.coverage.from);
        document_.endStep();
        document_.setParam(stage.id, "from", from);
        document_.endStep();
        Q_EMIT noticed(tr("Set From of %1 to %2, where the run began.")
                           .arg(QString::fromStdString(stage.id), QString::fromStdString(from)));
    }
    this->run();
}

void Workbench::setHistoryLimit(size_t bytes) {
    historyLimit_ = bytes;
    QSettings().setValue(historyKey, static_cast<qlonglong>(bytes));
    engine_->setHistoryLimit(bytes);
}

void Workbench::setDevice(const std::string& kind) {
    if (kind == device_)
        return;
    device_ = kind;
    if (kind == "sim" && link_.choice().isPlayground() && link_.playgroundRate() > simulatorRate) {
        link_.setPlaygroundRate(simulatorRate);
        Q_EMIT noticed(tr("Slowed the playground to %1 for the simulator.").arg(rateText(simulatorRate)));
    }
    engine_->setDevice(kind);
}

bool Workbench::readsChosenCluster() const {
    return captureName_.isEmpty() && std::ranges::any_of(document_.pipeline().stages, followsToolbar);
}

void Workbench::followCluster() {
    // A restart would write to a cluster that was only chosen to be looked at, or write everything twice.
    if (isLive(snapshot_->state) &&
        std::ranges::count(document_.pipeline().stages, "write_topic", &StageSpec::type) > 0) {
        stop();
        Q_EMIT noticed(tr("Stopped the run, since it writes to a topic and the cluster has changed."));
    } else if (isLive(snapshot_->state)) {
        readFrom_ = link_.choice();
    }
    engine_->setConnect(link_.connector());
    if (!readsChosenCluster())
        return;
    if (!document_.path().isEmpty())
        document_.undoStack()->resetClean();
    for (const StageSpec& stage : document_.pipeline().stages)
        if (followsToolbar(stage) && !isLive(snapshot_->state))
            engine_->sample(stage.id);
}

/// A producer asks about the lock only when it opens.
void Workbench::followLock() {
    const auto writesThere = [this](const StageSpec& stage) {
        return stage.type == "write_topic" &&
               choiceNamed(stage.text("cluster"), stage.text("brokers")).value_or(link_.choice()) ==
                   link_.choice();
    };
    if (link_.isWritable() || !isLive(snapshot_->state) ||
        std::ranges::none_of(document_.pipeline().stages, writesThere))
        return;
    stop();
    Q_EMIT noticed(tr("Stopped the run, since it writes to a cluster that is now read-only."));
}

void Workbench::sample(const QString& id) {
    const StageSpec* stage = document_.pipeline().find(id.toStdString());
    if (stage != nullptr && followsToolbar(*stage) && captureName_.isEmpty())
        link_.open();
    engine_->sample(id.toStdString());
}

void Workbench::reportFailure() {
    const std::string failure = snapshot_->state == RunState::Failed ? snapshot_->failure : "";
    const std::string before = std::exchange(reportedFailure_, failure);
    if (!failure.empty() && failure != before)
        Q_EMIT runFailed(QString::fromStdString(failure));
    else if (failure.empty() && !before.empty())
        Q_EMIT failureOutdated();
    if (std::exchange(stopFailure_, snapshot_->stopFailure) != snapshot_->stopFailure && failure.empty())
        Q_EMIT runFailed(
            tr("The run before this did not end cleanly. %1").arg(QString::fromStdString(*stopFailure_)));
}

void Workbench::expectNews() {
    sinceRequest_.restart();
    if (timer_.interval() != eagerPollMillis)
        timer_.start(eagerPollMillis);
}

void Workbench::followCurves() {
    const auto latest = engine_->snapshot();
    if (latest->state != RunState::Running || results_->state != RunState::Running || latest->replaying ||
        latest->revision != results_->revision || latest->shownPlace == curvesPlace_ || hasBacklog(*latest) ||
        sinceCurves_.elapsed() < curvesShare * (threadCpuMillis() - workAtCurves_))
        return;
    curvesPlace_ = latest->shownPlace;
    workAtCurves_ = threadCpuMillis();
    sinceCurves_.restart();
    Q_EMIT curvesChanged(*latest);
}

bool Workbench::yieldsToBacklog(const Snapshot& latest) const {
    return hasBacklog(latest) && snapshot_->state == RunState::Running &&
           latest.revision == snapshot_->revision && !sinceSnapshot_.hasExpired(backlogMillis);
}

void Workbench::poll() {
    followCurves();
    const bool eager = snapshot_->replaying || !sinceRequest_.hasExpired(resultsMillis);
    const bool flowing = snapshot_->state == RunState::Running && !sinceCurves_.hasExpired(flowingBeatMillis);
    if (const int interval = eager || flowing ? eagerPollMillis : pollMillis; timer_.interval() != interval)
        timer_.start(interval);
    if (flowing && !eager && !sinceBeat_.hasExpired(flowingBeatMillis))
        return;
    sinceBeat_.restart();
    link_.poll();
    Q_EMIT ticked();
    if (auto latest = engine_->snapshot(); latest != snapshot_ && (eager || !yieldsToBacklog(*latest))) {
        sinceSnapshot_.restart();
        snapshot_ = std::move(latest);
        Q_EMIT snapshotChanged();
        reportFailure();
    }
    const bool urgent = snapshot_->state != results_->state || snapshot_->revision != results_->revision ||
                        snapshot_->replaying != results_->replaying ||
                        snapshot_->finishing != results_->finishing ||
                        snapshot_->rewound != results_->rewound ||
                        (snapshot_->rewound && snapshot_->shownPlace != results_->shownPlace);
    if (snapshot_ != results_ && (urgent || sinceResults_.hasExpired(resultsMillis))) {
        results_ = snapshot_;
        sinceResults_.restart();
        Q_EMIT resultsChanged();
    }
}

} // namespace millrace
