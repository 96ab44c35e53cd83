#pragma once

#include "pipeline/capture/capture.h"
#include "pipeline/engine/checkpoint.h"
#include "pipeline/engine/history/replay.h"
#include "pipeline/engine/history/rewind.h"
#include "pipeline/engine/run/inlet.h"
#include "pipeline/engine/run/journal.h"
#include "pipeline/engine/run/meters.h"
#include "pipeline/trace/peek.h"
#include "pipeline/trace/trace.h"

#include <utility>

namespace millrace {

/// One run of a pipeline, driven by the engine's thread. It outlives its reading, so that edits can still
/// replay its history. Any method may throw to say that the run has failed.
class Run {
public:
    Run(std::shared_ptr<Device> device, EngineOptions options, std::filesystem::path folder,
        Doorbell& doorbell, const Ending& ending);

    void start(const Pipeline& document);
    /// In place of start(): takes the capture as its history, and computes the stages from that.
    void play(const Pipeline& document, const Capture& capture);
    Capture capture(const Pipeline& document) const;
    void edit(const Pipeline& document);
    /// Takes in what was already read, as far as that is quick, and closes the sinks.
    void stop();
    /// After a failure: stops reading, and closes the sinks as far as that can be done.
    void abandon() noexcept;
    /// Why that could not be done, once. stop() may abandon too.
    std::string takeClosingFailure() { return std::exchange(closingFailure_, {}); }

    /// After a DeviceError: goes on with smaller batches if it was for lack of memory and that can be done.
    bool shrinkBatches();
    /// After a DeviceError: does nothing more until moveTo(). The sources wait, so no message is lost.
    void halt();
    /// Rebuilds every stage's state from history on `device`, and goes on from the row where it failed.
    void moveTo(std::shared_ptr<Device> device);
    bool halted() const { return halted_; }
    void addNotice(std::string notice) { journal_.addNotice(std::move(notice)); }
    int64_t noticeCount() const { return journal_.noticeCount(); }

    void setHistoryLimit(size_t bytes);
    /// Has the views show the run up to a place of history, until endRewind().
    void rewindTo(int64_t place);
    /// The place that was last asked for.
    std::optional<int64_t> rewindPlace() const;
    void endRewind() { rewind_.reset(); }
    /// Null unless the views show an earlier place.
    const Rewind::Still* still() const;
    const History& history() const { return history_; }

    /// As in Engine.
    void trace(TraceRequest request, std::promise<Traced> promise);
    /// Up to a place of history, or else following the stream. Asking the same again changes nothing.
    void peek(const std::string& id, std::optional<int64_t> upTo);
    std::shared_ptr<const PeekedRows> peeked() const;

    /// Does a little of the work that is waiting. Returns false if there is none.
    bool step();
    /// Has snapshots built and views drawn.
    void refresh();
    void sampleMeters();
    /// Gives notice of those that have begun or ceased to wait.
    void noteStalledSinks();
    /// With these columns of the open groups. Nothing while the stages' state stands for no one place.
    std::optional<Checkpoint> checkpoint(std::span<const std::string> columns);

    bool reading() const { return reading_; }
    bool started() const;
    bool finished() const;
    bool live() const;
    /// The messages that have come, and the rows that have passed on all wires.
    int64_t traffic() const;
    /// Whether messages have come since the last refresh, and every source has just been at its end.
    bool hasFreshMessages() const;
    bool replaying() const { return replay_ || (rewind_ && rewind_->moving()); }
    /// Each grows when its subject changes.
    uint64_t schemaVersion() const { return schemaVersion_; }
    uint64_t editsApplied() const { return editsApplied_; }
    const Schemas& schemas() const { return schemas_; }
    const Plan& plan() const { return graph_.plan(); }
    /// The settings that a stage runs with, or will once the replay is done.
    const StageSpec* target(const std::string& id) const;

    void describe(Snapshot& snapshot);

private:
    /// The batch that the live stages are taking, and how far they are.
    struct Current {
        std::shared_ptr<DecodeJob> job;
        int32_t row = 0;
    };

    struct StageMeter {
        RateMeter rows;
        RateMeter busy;
    };

    /// A replay must outrun the live stream, or it would never catch up.
    static constexpr int replayedForEachLive = 8;

    bool waitsForSinks(bool closedToo);
    bool stepReplay();
    bool stepRewind();
    RunAccess makeAccess();
    bool stepInquiries();
    void restartPeek();
    void endInquiries();
    /// All but the live graph and the rewind's, which has the live one's stages.
    std::vector<Graph*> sideGraphs() const;
    void describeStill(Snapshot& snapshot) const;
    void limitColumns();
    void admit(const Arrival& arrival);
    void finishCurrent();
    void pass(Graph& graph, DecodeJob& job, int32_t& row, int32_t end);
    Decoded decode(DecodeJob& job, int32_t row, int32_t end);
    std::set<std::string> sinksThatCannotGoOn() const;
    void applyChanges(Inlet& inlet, const Decoded& decoded, const RawBatch& raw);
    Graph::Learn learning();
    bool breaksAStage(const std::string& source, Schema schema) const;
    void surveyAgain(Inlet& inlet, const FedBatch& batch);
    void setSchema(const std::string& source, Schema schema);
    void reconcile();
    bool closeStaleInlets(const Pipeline& target);
    void openInlets(const Plan& plan);
    void startReader(const Plan& plan, const std::string& id,
                     const std::shared_ptr<const SourcePlan>& source);
    void finishReplay();
    void updateDecodePlans();
    void endReading();

    std::shared_ptr<Device> device_;
    EngineOptions options_;
    std::filesystem::path folder_;
    Doorbell& doorbell_;
    Deadline deadline_; ///< Set ahead of the call to stop().
    Pipeline document_;
    Schemas schemas_;
    uint64_t schemaVersion_ = 0;
    uint64_t editsApplied_ = 0;
    bool reading_ = true;
    bool unreconciled_ = false;
    bool resendSnapshots_ = false;
    bool abandoned_ = false; ///< It has ended in the middle of a batch.
    bool halted_ = false;
    bool rebuilding_ = false; ///< The replay is of every stage, and the live ones wait for it.
    int32_t mostRows_ = std::numeric_limits<int32_t>::max();
    int32_t largestPiece_ = 0;
    int64_t shownPlace_ = 0;
    int64_t startedAt_ = steadyMicros();
    std::string closingFailure_;

    Graph graph_;
    History history_;
    Journal journal_;
    RunMeter meter_;
    std::map<std::string, StageMeter> stageMeters_;
    std::map<std::string, StageStatus> statuses_;
    std::set<std::string> stalledSinks_;
    Decoder decoder_;
    DecodePool pool_;
    Sequencer sequencer_;
    std::unique_ptr<Replay> replay_;
    RunAccess access_ = makeAccess();
    std::unique_ptr<Rewind> rewind_;
    std::unique_ptr<Trace> trace_;
    std::pair<std::string, std::optional<int64_t>> peekAsked_;
    std::unique_ptr<Peek> peek_;
    std::optional<Current> current_;
    std::map<std::string, Inlet> inlets_;
};

} // namespace millrace
