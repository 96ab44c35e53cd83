#include "pipeline/engine/conductor.h"

#include "kernels/out_of_memory.h"
#include "pipeline/profile/profiler.h"
#include "pipeline/timing/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

constexpr int32_t sampledMessages = 500;
constexpr int64_t microsBetweenRefreshes = 200'000;
/// While the run keeps up with messages that have just been written.
constexpr int64_t microsBetweenLiveRefreshes = 25'000;
/// Once nothing has moved for a while, only the plots of the run's own rates change.
constexpr int64_t microsBetweenQuietRefreshes = 5'000'000;
constexpr int64_t microsUntilQuiet = 6'000'000;
constexpr int64_t microsBetweenHeadlessRefreshes = 1'000'000;
/// Views and snapshots get at most this share of the engine's time, however large they grow.
constexpr int64_t refreshShare = 8;

} // namespace

Conductor::Conductor(EngineOptions options, Doorbell& doorbell, Post post)
    : options_(std::move(options)), doorbell_(doorbell), post_(std::move(post)) {}

Conductor::~Conductor() {
    stop();
}

void Conductor::setPipeline(Pipeline pipeline, std::filesystem::path folder, uint64_t revision) {
    document_ = pipeline;
    pipeline = withoutBypassed(pipeline);
    if (options_.headless)
        std::erase_if(pipeline.stages, [](const StageSpec& spec) {
            const StageType* type = findStageType(spec.type);
            return type != nullptr && type->category == Category::View;
        });
    revision_ = revision;
    outline_.setDocument(std::move(pipeline), std::move(folder));
    if (run_)
        run_->edit(outline_.document());
}

void Conductor::endRun() {
    stop();
    run_.reset();
    if (options_.profiler)
        options_.profiler->restart();
    if (options_.timeline)
        options_.timeline->clear();
}

void Conductor::reset() {
    endRun();
    failure_.clear();
    samplers_.clear();
    sampled_.clear();
    outline_.forgetSources();
    capture_.reset();
}

void Conductor::setCapture(std::shared_ptr<const Capture> capture) {
    reset();
    capture_ = std::move(capture);
    if (capture_)
        for (const Capture::Source& source : capture_->sources)
            outline_.learn(*capture_->pipeline.find(source.id),
                           std::make_shared<const Schema>(source.schema));
}

std::shared_ptr<const Capture> Conductor::capture() const {
    auto taken = std::make_shared<const Capture>(run_ ? run_->capture(document_) : Capture());
    if (taken->messages() == 0)
        throw std::runtime_error("There is nothing to capture yet. Run the pipeline first.");
    return taken;
}

std::optional<Checkpoint> Conductor::checkpoint(std::span<const std::string> columns) {
    std::optional<Checkpoint> point;
    guard([&] { point = run_ ? run_->checkpoint(columns) : std::nullopt; });
    return point;
}

void Conductor::start(Ending ending) {
    ending_ = std::move(ending);
    endRun();
    ending_.sinks->startAfresh(0);
    failure_.clear();
    badPipeline_ = false;
    schemaVersion_ = editsApplied_ = 0;

    const Plan plan = planPipeline(outline_.document(), {}, outline_.folder());
    const auto broken = std::ranges::find_if(plan.stages, &PlannedStage::hasError);
    const bool hasSource = std::ranges::any_of(
        plan.stages, [](const PlannedStage& stage) { return stage.plan && stage.is(Category::Source); });
    if (broken != plan.stages.end() && (options_.headless || !hasSource))
        throw PlanError(broken->findings.diagnostics.front());
    if (!hasSource)
        return fail("There is nothing to read. Add a Kafka topic or a file.", true);
    openDevice();
    run_ = std::make_unique<Run>(device_.device, options_, outline_.folder(), doorbell_, ending_);
    if (capture_)
        run_->play(outline_.document(), *capture_);
    else
        run_->start(outline_.document());
    wasReading_ = run_->reading();
    ending_.sinks->startAfresh(std::ranges::count_if(run_->plan().stages, [](const PlannedStage& stage) {
        return stage.plan && stage.is(Category::Sink);
    }));
    nextSample_ = steadyMicros() + RunMeter::microsBetweenSamples;
}

void Conductor::setPaused(bool paused) {
    paused_ = paused && run_ && run_->reading();
    if (paused_)
        frozenAs_ = run_->plan().runnable();
    if (run_ && !paused)
        run_->endRewind();
}

void Conductor::stop() {
    setPaused(false);
    const size_t told = failure_.size();
    guard([this] {
        if (run_)
            run_->stop();
    });
    takeClosingFailure();
    if (failure_.size() > told)
        stopFailure_ = std::make_shared<const std::string>(failure_.substr(told > 0 ? told + 1 : 0));
}

void Conductor::rewindTo(int64_t place) {
    if (!run_)
        return;
    if (!run_->reading() && place >= run_->history().end())
        return run_->endRewind();
    setPaused(true);
    run_->rewindTo(place);
}

void Conductor::step() {
    if (!run_ || !last_)
        return;
    setPaused(true);
    rewindTo(run_->history().endOfBatchAfter(run_->rewindPlace().value_or(last_->shownPlace)));
}

void Conductor::trace(TraceRequest request, std::promise<Traced> promise) {
    if (!run_)
        return promise.set_exception(
            std::make_exception_ptr(std::runtime_error("There is no run to search.")));
    run_->trace(std::move(request), std::move(promise));
}

void Conductor::setHistoryLimit(size_t bytes) {
    options_.historyBytes = bytes;
    if (run_)
        run_->setHistoryLimit(bytes);
}

void Conductor::sample(const std::string& sourceId) {
    const PlannedStage* stage = outline_.plan().find(sourceId);
    const auto source = stage != nullptr ? std::dynamic_pointer_cast<const SourcePlan>(stage->plan) : nullptr;
    if (!source || capture_ || (run_ && run_->reading()))
        return;
    auto feed = std::make_shared<Feed>();
    feed->spec = stage->spec;
    sampled_.clear();
    samplers_[sourceId] = std::make_unique<SourceReader>(
        SourceReader::Setup{
            feed, source, {options_.connect, outline_.folder(), false, sampledMessages}, {}, options_.clock},
        [post = post_](Arrival arrival, const std::stop_token& stop) {
            if (!stop.stop_requested())
                post([arrival = std::move(arrival)](Conductor& conductor) { conductor.takeSample(arrival); });
        });
}

void Conductor::takeSample(const Arrival& arrival) {
    const StageSpec& source = arrival.batch.feed->spec;
    if (!arrival.failure.empty())
        return outline_.setTrouble(source, arrival.failure);
    if (arrival.survey && !(run_ && run_->schemas().contains(source.id)))
        outline_.learn(source, arrival.survey);
    if (arrival.batch.raw->size() > 0 && samplers_.contains(source.id))
        sampled_.push_back(arrival.batch);
}

void Conductor::setDevice(std::string kind) {
    const bool halted = run_ && run_->halted();
    if (kind == options_.device && deviceIsChosen_ && !halted)
        return;
    options_.device = std::move(kind);
    deviceIsChosen_ = false;
    if (!halted)
        failure_.clear();
    try {
        openDevice();
    } catch (const DeviceError& error) {
        if (!run_ || !run_->reading())
            return fail(error.what(), false);
        return run_->addNotice(
            fmt::format("{} This run stays on {}.", error.what(), device_.device->info().name));
    }
    failure_.clear();
    if (options_.timeline)
        options_.timeline->clear();
    if (halted)
        run_->moveTo(device_.device);
    else if (run_ && run_->reading())
        start(ending_);
}

void Conductor::setConnect(Connect connect) {
    options_.connect = std::move(connect);
    if (run_ && run_->reading())
        start(ending_);
}

void Conductor::openDevice() {
    deviceTried_ = true;
    if (!deviceIsChosen_)
        device_ = millrace::openDevice(options_.device);
    deviceIsChosen_ = true;
}

void Conductor::guard(const std::function<void()>& work) {
    changed_ = true;
    try {
        work();
    } catch (const PlanError& error) {
        fail(fmt::format("Stage {}: {}", error.diagnostic.stage, error.what()), true);
    } catch (const DeviceError& error) {
        recover(error);
    } catch (const std::bad_alloc&) {
        fail("The computer has run out of memory.", false);
    } catch (const std::exception& error) {
        fail(error.what(), false);
    }
}

void Conductor::recover(const DeviceError& error) {
    if (!run_ || !device_.device || !failure_.empty())
        return fail(error.what(), false);
    const bool outOfMemory = dynamic_cast<const OutOfDeviceMemory*>(&error) != nullptr;
    try {
        if (outOfMemory && run_->shrinkBatches())
            return;
    } catch (const std::exception& next) {
        return fail(next.what(), false);
    }
    const DeviceInfo& info = device_.device->info();
    const std::string cause =
        fmt::format("{} {}. {}", info.name, outOfMemory ? "ran out of memory" : "failed", error.what());
    if (info.kind == "cpu" || options_.headless) {
        fail(info.kind == "cpu" ? cause : cause + "\nTo run without it, add --device cpu.", false);
        return;
    }
    failure_ = cause;
    paused_ = deviceIsChosen_ = false;
    run_->halt();
}

void Conductor::fail(const std::string& cause, bool badPipeline) {
    if (failure_.empty()) {
        failure_ = cause;
        badPipeline_ = badPipeline;
    }
    paused_ = false;
    if (run_)
        run_->abandon();
    takeClosingFailure();
}

void Conductor::takeClosingFailure() {
    const std::string cause = run_ ? run_->takeClosingFailure() : "";
    // A bad pipeline is explained by its diagnostics, and not by the failure's text.
    if (!cause.empty() && badPipeline_)
        run_->addNotice(cause);
    else if (!cause.empty())
        failure_.append(failure_.empty() ? "" : " ").append(cause);
}

std::chrono::microseconds Conductor::work() {
    bool busy = false;
    const bool changed = changed_;
    bool news = false;
    guard([&] {
        if (!deviceTried_ && !options_.headless && last_) {
            news = true;
            openDevice();
        }
        if (!run_)
            return;
        busy = true; // Stays so if a device error has the run start over.
        const Rewind::Still* still = run_->still();
        const auto frozenAt = paused_ && last_ ? std::optional(last_->shownPlace) : std::nullopt;
        run_->peek(peekAt_, still != nullptr ? still->place : frozenAt);
        busy = run_->step();
        const bool moved = run_->still() != still;
        busy = busy || moved;
        news = news || moved ||
               (last_ && (run_->peeked() != last_->peeked || run_->noticeCount() != last_->noticeCount));
        const int64_t now = steadyMicros();
        const bool edited = std::exchange(editsApplied_, run_->editsApplied()) != run_->editsApplied();
        if (const int64_t traffic = run_->traffic();
            std::exchange(traffic_, traffic) != traffic || changed || edited)
            stirredAt_ = now;
        const bool wantsRefresh = run_->reading() && !run_->halted() && (!options_.headless || run_->live());
        if (edited || (wantsRefresh && now >= nextRefresh())) {
            run_->refresh();
            refreshedAt_ = now;
            refreshCost_ = steadyMicros() - now;
            news = true;
        }
        if (run_->reading() && now >= nextSample_) {
            run_->sampleMeters();
            run_->noteStalledSinks();
            nextSample_ = std::max(nextSample_ + RunMeter::microsBetweenSamples,
                                   now + RunMeter::microsBetweenSamples / 2);
            news = news || !quiet();
        }
        followRun();
    });
    const bool replaying = run_ && run_->replaying();
    changed_ = changed || news || !last_ || last_->state != state() || last_->replaying != replaying;
    if (busy || (!deviceTried_ && !options_.headless))
        return {};
    if (!run_ || !run_->reading() || run_->halted())
        return std::chrono::hours(1);
    const int64_t next = options_.headless ? nextSample_ : std::min(nextSample_, nextRefresh());
    return std::chrono::microseconds(std::max<int64_t>(0, next - steadyMicros()));
}

bool Conductor::quiet() const {
    return !options_.headless && steadyMicros() > stirredAt_ + microsUntilQuiet;
}

int64_t Conductor::nextRefresh() const {
    const int64_t pause = options_.headless                      ? microsBetweenHeadlessRefreshes
                          : !paused_ && run_->hasFreshMessages() ? microsBetweenLiveRefreshes
                          : quiet()                              ? microsBetweenQuietRefreshes
                                                                 : microsBetweenRefreshes;
    return refreshedAt_ + std::max(pause, refreshShare * refreshCost_);
}

void Conductor::followRun() {
    if (std::exchange(wasReading_, run_->reading()) == run_->reading() || !options_.headless ||
        !needsEveryField_)
        return;
    for (const PlannedStage& stage : run_->plan().stages)
        if (stage.findings.readsUnseenField)
            throw PlanError(stage.findings.diagnostics.front());
}

RunState Conductor::state() const {
    if (!failure_.empty())
        return RunState::Failed;
    if (!run_ || !run_->reading())
        return run_ && run_->finished() ? RunState::Finished : RunState::Idle;
    return paused_ ? RunState::Paused : run_->started() ? RunState::Running : RunState::Starting;
}

std::shared_ptr<const Snapshot> Conductor::takeSnapshot() {
    if (!changed_)
        return nullptr;
    auto snapshot = std::make_shared<Snapshot>();
    guard([&] {
        if (!run_)
            return;
        if (std::exchange(schemaVersion_, run_->schemaVersion()) != run_->schemaVersion())
            for (const auto& [id, schema] : run_->schemas())
                if (const StageSpec* source = run_->target(id))
                    outline_.learn(*source, schema);
        run_->describe(*snapshot);
    });
    outline_.describe(*snapshot, run_.get());
    snapshot->revision = revision_;
    snapshot->state = state();
    snapshot->failure = failure_;
    snapshot->stopFailure = stopFailure_;
    snapshot->badPipeline = badPipeline_ && !failure_.empty();
    snapshot->canGoOn = run_ && run_->halted() && !failure_.empty();
    snapshot->historyLimit = options_.historyBytes;
    if (device_.device) {
        snapshot->device = device_.device->info();
        snapshot->deviceReason = device_.reason;
        // The CPU has no memory of its own to fill.
        snapshot->deviceMemory = snapshot->device.kind == "cpu" ? 0 : device_.device->memoryInUse();
    }
    if (snapshot->historyMessages == 0 && !sampled_.empty() && !(run_ && run_->reading()))
        snapshot->latestMessages = previewMessages(sampled_);
    if (state() == RunState::Paused && last_ && !snapshot->rewound)
        freezeViews(*snapshot);
    changed_ = false;
    return last_ = snapshot;
}

/// A view stays as it was shown, unless an edit has changed what it means.
void Conductor::freezeViews(Snapshot& snapshot) {
    snapshot.latestMessages = last_->latestMessages;
    snapshot.shownPlace = last_->shownPlace;
    for (auto& [id, status] : snapshot.stages) {
        const auto shown = last_->stages.find(id);
        const bool edited =
            std::ranges::any_of(run_->plan().withAncestors({id}), [&](const std::string& above) {
                const PlannedStage* running = run_->plan().find(above);
                return !running || !frozenAs_.find(above) ||
                       !sameSettings(*frozenAs_.find(above), running->spec);
            });
        if (shown != last_->stages.end() && !edited) {
            status.view = shown->second.view;
            status.coverage = shown->second.coverage;
        }
    }
    frozenAs_ = run_->plan().runnable();
}

} // namespace millrace
