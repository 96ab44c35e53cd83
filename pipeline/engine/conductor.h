#pragma once

#include "kernels/open_device.h"
#include "pipeline/engine/run/outline.h"
#include "pipeline/engine/run/run.h"

namespace millrace {

/// What Engine's requests do. Everything here happens on the engine's thread.
class Conductor {
public:
    /// Queues work for the engine's thread. Thread-safe.
    using Post = std::function<void(std::function<void(Conductor&)>)>;

    Conductor(EngineOptions options, Doorbell& doorbell, Post post);
    ~Conductor();

    void setPipeline(Pipeline pipeline, std::filesystem::path folder, uint64_t revision);
    void reset();
    void setCapture(std::shared_ptr<const Capture> capture);
    std::shared_ptr<const Capture> capture() const;
    /// For a run over a part of a topic, which may well lack a field that the whole has.
    void tolerateUnseenFields() { needsEveryField_ = false; }
    /// As in Run.
    std::optional<Checkpoint> checkpoint(std::span<const std::string> columns);
    void start(Ending ending);
    void setPaused(bool paused);
    /// Throws nothing.
    void stop();
    void rewindTo(int64_t place);
    void step();
    void trace(TraceRequest request, std::promise<Traced> promise);
    void peek(std::string id) { peekAt_ = std::move(id); }
    void setHistoryLimit(size_t bytes);
    void sample(const std::string& sourceId);
    void setDevice(std::string kind);
    void setConnect(Connect connect);

    /// Runs `work`, and turns an exception into a failed run.
    void guard(const std::function<void()>& work);
    /// Does a little of what is due, and says how long the thread may sleep unless the doorbell rings.
    std::chrono::microseconds work();
    /// Null if there is nothing new.
    std::shared_ptr<const Snapshot> takeSnapshot();

private:
    void endRun();
    void openDevice();
    void takeSample(const Arrival& arrival);
    void followRun();
    bool quiet() const;
    int64_t nextRefresh() const;
    void recover(const DeviceError& error);
    void fail(const std::string& cause, bool badPipeline);
    void takeClosingFailure();
    RunState state() const;
    void freezeViews(Snapshot& snapshot);

    EngineOptions options_;
    Doorbell& doorbell_;
    Post post_;
    OpenedDevice device_;
    bool deviceTried_ = false;
    bool deviceIsChosen_ = false; ///< `device_` is open, in order, and what `options_` ask for.
    Pipeline document_;           ///< With its bypassed stages, which the outline and the run never see.
    Outline outline_;
    uint64_t revision_ = 0;
    std::shared_ptr<const Capture> capture_;
    std::unique_ptr<Run> run_;
    Ending ending_;
    bool paused_ = false;
    std::string peekAt_;
    std::string failure_;
    std::shared_ptr<const std::string> stopFailure_;
    bool badPipeline_ = false;
    bool needsEveryField_ = true;

    bool changed_ = true;
    bool wasReading_ = false;
    uint64_t schemaVersion_ = 0;
    uint64_t editsApplied_ = 0;
    int64_t traffic_ = 0;
    int64_t stirredAt_ = 0; ///< When rows last moved, or the user asked for something.
    int64_t refreshedAt_ = 0;
    int64_t refreshCost_ = 0; ///< Of the last one, in microseconds.
    int64_t nextSample_ = 0;
    std::shared_ptr<const Snapshot> last_;
    Pipeline frozenAs_; ///< While paused, the stages as they were when their views froze.
    std::deque<FedBatch> sampled_;
    std::map<std::string, std::unique_ptr<SourceReader>> samplers_;
};

} // namespace millrace
