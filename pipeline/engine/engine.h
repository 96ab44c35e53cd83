#pragma once

#include "pipeline/engine/snapshot.h"
#include "pipeline/kafka/connection.h"
#include "pipeline/stopping/ending.h"

#include <future>

namespace millrace {

class Profiler;
class Timeline;
struct Capture;
struct Traced;
struct TraceRequest;

/// The time that idleness and event time go by. Tests supply their own.
using Clock = std::function<int64_t()>;
int64_t steadyMicros();

constexpr size_t defaultHistoryBytes = 512'000'000;

struct EngineOptions {
    std::string device = "auto";
    Connect connect;
    std::optional<int32_t> batchRows;
    size_t historyBytes = defaultHistoryBytes;
    /// For `millrace run`: no views, previews or history, and any error in the pipeline ends the run.
    bool headless = false;
    Clock clock = steadyMicros;
    std::shared_ptr<Profiler> profiler{}; ///< Is given the messages of the current run. May be null.
    std::shared_ptr<Timeline> timeline{}; ///< Is told where the current run's time goes. May be null.
    Deadline::Span stopWithin = Deadline::usual;
    std::shared_ptr<SinkRoll> sinks{}; ///< Is told how the sinks stand. May be null.
};

/// Runs a pipeline on threads of its own. No call waits for Kafka, a device or a file: each is a request,
/// whose outcome shows in a later snapshot. Thread-safe.
class Engine {
public:
    explicit Engine(EngineOptions options);
    ~Engine();

    /// Takes the document, however incomplete, and returns its Snapshot::revision. Never connects, reads
    /// or writes by itself. Changed stages replay history and then go on live; a stage with an error keeps
    /// its last valid settings, or stays out of the run. Paths are relative to `folder`.
    uint64_t setPipeline(Pipeline pipeline, std::filesystem::path folder);
    /// Forgets the run, its history and its results. For opening another document.
    void reset();

    /// Until this is null again or reset(), a run plays the capture: it reads nothing and writes nothing.
    /// Ends the present run.
    void setCapture(std::shared_ptr<const Capture> capture);
    /// The pipeline and its history as they are now. With no history it holds an exception that says so.
    std::future<std::shared_ptr<const Capture>> takeCapture();

    /// Starts afresh, from where the sources say.
    void start();
    void setPaused(bool paused);
    /// Stops reading and closes the sinks, within EngineOptions::stopWithin. Rows for which that is too short
    /// make it a failure.
    void stop();
    /// Waits until the stops that were asked for show. Not for the UI thread. Unlike the destructor, it does
    /// not wait while the run is Snapshot::finishing.
    std::shared_ptr<const Snapshot> awaitStop() const;
    /// Pauses, and has the views show the run up to a place of history, computed from history's start.
    /// Resuming ends that, as does the end of history once nothing is being read.
    void rewindTo(int64_t place);
    /// Pauses, and moves the views on by one batch.
    void step();
    void setHistoryLimit(size_t bytes);
    /// Searches history for the messages behind a part of a view, in place of any earlier search. If that
    /// cannot be done, or the run ends first, the future holds an exception.
    std::future<Traced> trace(TraceRequest request);
    /// Has snapshots carry the latest rows that leave a stage, until the id is empty.
    void peek(std::string id);
    /// Reads a few messages of a source stage, so that forms can offer its fields before a run.
    void sample(const std::string& sourceId);

    /// These restart a run that is under way. One whose device has failed goes on instead.
    void setDevice(std::string kind);
    void setConnect(Connect connect);

    /// Never null. A new one comes about ten times a second while anything changes.
    std::shared_ptr<const Snapshot> snapshot() const;
    /// Waits for one other than `seen`, but no longer than `limit`. Not for the UI thread.
    std::shared_ptr<const Snapshot> nextSnapshot(const std::shared_ptr<const Snapshot>& seen,
                                                 std::chrono::milliseconds limit) const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace millrace
