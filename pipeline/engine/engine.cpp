#include "pipeline/engine/engine.h"

#include "pipeline/engine/conductor.h"

#include <deque>

namespace millrace {

using namespace std::chrono_literals;

int64_t steadyMicros() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

/// The engine's thread, with requests going in and snapshots coming out.
class Engine::Impl {
public:
    using Request = std::function<void(Conductor&)>;

    explicit Impl(EngineOptions options)
        : stopWithin_(options.stopWithin),
          ending_{.sinks = options.sinks ? options.sinks : std::make_shared<SinkRoll>()},
          thread_(
              [this, options = std::move(options)](const std::stop_token& stop) { loop(options, stop); }) {}

    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;
    ~Impl() { interrupt(); }

    /// Tells the run that it is to end, though the engine's thread may be busy. Gives the next run's Ending.
    Ending interrupt() {
        const std::scoped_lock lock(mutex_);
        std::exchange(ending_.deadline, {}).setIn(stopWithin_);
        return ending_;
    }

    void stop() {
        {
            const std::scoped_lock lock(mutex_);
            stops_.emplace_back(std::exchange(ending_.deadline, {})).setIn(stopWithin_);
        }
        published_.notify_all();
        post([this](Conductor& conductor) {
            ++stopsTaken_;
            conductor.stop();
        });
    }

    void post(Request request) {
        {
            const std::scoped_lock lock(mutex_);
            requests_.push_back(std::move(request));
        }
        doorbell_.ring();
    }

    std::shared_ptr<const Snapshot> nextSnapshot(const Snapshot* seen, std::chrono::milliseconds limit) {
        return await([&] { return snapshot_.get() != seen; }, limit);
    }

    std::shared_ptr<const Snapshot> awaitStop() {
        return await([this] { return stops_.empty() || snapshot_->finishing; }, 24h);
    }

    std::atomic<uint64_t> revision = 0;

private:
    std::shared_ptr<const Snapshot> await(const std::function<bool()>& reached,
                                          std::chrono::milliseconds limit) {
        const auto end = Deadline::Clock::now() + limit;
        std::unique_lock lock(mutex_);
        for (showOverdueStop(); !reached() && Deadline::Clock::now() < end; showOverdueStop())
            published_.wait_until(lock, stops_.empty() ? end : std::min(end, Deadline::Clock::now() + 10ms));
        return snapshot_;
    }

    /// Nothing interrupts a step on a device. But once the sinks have closed, nothing depends on it either.
    void showOverdueStop() {
        if (stops_.empty() || snapshot_->finishing || !stops_.front().isWithin(Deadline::toLeaveStages) ||
            !ending_.sinks->allEnded())
            return;
        auto stopped = std::make_shared<Snapshot>(*snapshot_);
        stopped->finishing = true;
        if (isLive(stopped->state)) {
            stopped->failure = ending_.sinks->failures();
            stopped->state = stopped->failure.empty() ? RunState::Idle : RunState::Failed;
            for (auto& [id, status] : stopped->stages)
                status.rowsPerSecond = status.load = status.heldBack = 0;
        }
        snapshot_ = std::move(stopped);
    }

    void loop(const EngineOptions& options, const std::stop_token& stop) {
        const std::stop_callback wake(stop, [this] { doorbell_.ring(); });
        Conductor conductor(options, doorbell_, [this](Request request) { post(std::move(request)); });
        while (!stop.stop_requested()) {
            const std::vector<Request> requests = takeRequests();
            for (const Request& request : requests)
                conductor.guard([&] { request(conductor); });
            const auto sleep = conductor.work();
            if (auto snapshot = conductor.takeSnapshot()) {
                const std::scoped_lock lock(mutex_);
                snapshot_.swap(snapshot);
                stops_.erase(stops_.begin(), stops_.begin() + std::exchange(stopsTaken_, 0));
                published_.notify_all();
            }
            // A request may have used up a ring while it waited for a run to end.
            if (sleep.count() > 0 && requests.empty())
                doorbell_.wait(sleep);
        }
    }

    std::vector<Request> takeRequests() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(requests_, {});
    }

    std::mutex mutex_;
    std::condition_variable published_;
    std::vector<Request> requests_;
    std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
    const Deadline::Span stopWithin_;
    Ending ending_;
    std::deque<Deadline> stops_; ///< Those that no snapshot of the engine's thread shows yet.
    int stopsTaken_ = 0;         ///< Among them. For the engine's thread.
    Doorbell doorbell_;
    std::jthread thread_;
};

Engine::Engine(EngineOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Engine::~Engine() = default;

uint64_t Engine::setPipeline(Pipeline pipeline, std::filesystem::path folder) {
    const uint64_t revision = ++impl_->revision;
    impl_->post([pipeline = std::move(pipeline), folder = std::move(folder), revision](Conductor& conductor) {
        conductor.setPipeline(pipeline, folder, revision);
    });
    return revision;
}

void Engine::reset() {
    impl_->interrupt();
    impl_->post(&Conductor::reset);
}

void Engine::setCapture(std::shared_ptr<const Capture> capture) {
    impl_->interrupt();
    impl_->post([capture = std::move(capture)](Conductor& conductor) { conductor.setCapture(capture); });
}

std::future<std::shared_ptr<const Capture>> Engine::takeCapture() {
    auto task =
        std::make_shared<std::packaged_task<std::shared_ptr<const Capture>(Conductor&)>>(&Conductor::capture);
    auto result = task->get_future();
    impl_->post([task](Conductor& conductor) { (*task)(conductor); });
    return result;
}

void Engine::start() {
    impl_->post([ending = impl_->interrupt()](Conductor& conductor) { conductor.start(ending); });
}

void Engine::setPaused(bool paused) {
    impl_->post([paused](Conductor& conductor) { conductor.setPaused(paused); });
}

void Engine::stop() {
    impl_->stop();
}

std::shared_ptr<const Snapshot> Engine::awaitStop() const {
    return impl_->awaitStop();
}

void Engine::rewindTo(int64_t place) {
    impl_->post([place](Conductor& conductor) { conductor.rewindTo(place); });
}

void Engine::step() {
    impl_->post(&Conductor::step);
}

void Engine::setHistoryLimit(size_t bytes) {
    impl_->post([bytes](Conductor& conductor) { conductor.setHistoryLimit(bytes); });
}

std::future<Traced> Engine::trace(TraceRequest request) {
    auto promise = std::make_shared<std::promise<Traced>>();
    auto result = promise->get_future();
    impl_->post([request = std::move(request), promise](Conductor& conductor) {
        conductor.trace(request, std::move(*promise));
    });
    return result;
}

void Engine::peek(std::string id) {
    impl_->post([id = std::move(id)](Conductor& conductor) { conductor.peek(id); });
}

void Engine::sample(const std::string& sourceId) {
    impl_->post([sourceId](Conductor& conductor) { conductor.sample(sourceId); });
}

void Engine::setDevice(std::string kind) {
    impl_->post([kind = std::move(kind)](Conductor& conductor) { conductor.setDevice(kind); });
}

void Engine::setConnect(Connect connect) {
    impl_->post([connect = std::move(connect)](Conductor& conductor) { conductor.setConnect(connect); });
}

std::shared_ptr<const Snapshot> Engine::snapshot() const {
    return impl_->nextSnapshot(nullptr, {});
}

std::shared_ptr<const Snapshot> Engine::nextSnapshot(const std::shared_ptr<const Snapshot>& seen,
                                                     std::chrono::milliseconds limit) const {
    return impl_->nextSnapshot(seen.get(), limit);
}

} // namespace millrace
