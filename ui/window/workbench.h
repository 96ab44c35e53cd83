#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/document/document.h"
#include "ui/kafka/cluster_link.h"
#include "ui/pages/navigator.h"

#include <QElapsedTimer>
#include <QTimer>

#include <future>

namespace millrace {

class Engine;
class Profiler;
class Timeline;
struct Capture;
struct Traced;
struct TraceRequest;

struct WorkbenchOptions {
    std::string device = "auto";
    double playgroundRate = 5'000;
};

/// What the simulator keeps up with, in messages a second.
constexpr double simulatorRate = 1'000;

/// All that a window shows, with no widgets: the document, the cluster, and the engine that follows both.
/// Its one timer is the only way that news reaches the UI thread.
class Workbench : public QObject {
    Q_OBJECT

public:
    explicit Workbench(const WorkbenchOptions& options = {});
    ~Workbench() override;

    Document* document() { return &document_; }
    ClusterLink* link() { return &link_; }
    Navigator* navigator() { return &navigator_; }
    /// Of the run's messages. It sleeps until it is woken.
    Profiler& profiler() { return *profiler_; }
    /// Of the run. It too sleeps, but for the first moments of a run.
    Timeline& timeline() { return *timeline_; }
    /// Never null.
    const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
    /// The snapshot as of the last resultsChanged().
    const std::shared_ptr<const Snapshot>& results() const { return results_; }

    /// Replaces the document and ends its run. The cluster that the pipeline names becomes the chosen one,
    /// but nothing connects.
    void open(Pipeline pipeline, const QString& path = {});
    /// Saves the chosen cluster with the document. Throws PipelineError.
    void save(const QString& path);

    /// Replaces the document with the capture's pipeline, and plays its messages. Nothing connects.
    void openCapture(std::shared_ptr<const Capture> capture, const QString& name);
    /// Keeps the pipeline, whose sources are read from now on.
    void leaveCapture();
    /// Empty unless a capture stands in for the sources.
    const QString& captureName() const { return captureName_; }
    /// As Engine::takeCapture().
    std::future<std::shared_ptr<const Capture>> takeCapture();

    /// Whether the document has kernels from elsewhere that the user has yet to allow. Until then those are
    /// not compiled or run.
    bool withholdsKernels() const;
    void allowKernels();
    /// Call it before these stages join the document. A kernel that it has already been allowed stays so.
    void distrust(const std::vector<StageSpec>& stages);

    /// Whether the run's messages of that source are those of the cluster that the toolbar has now.
    bool readFromToolbar(const StageSpec& source) const;

    /// Starts afresh.
    void run();
    void setPaused(bool paused);
    void stop();
    /// As in Engine.
    void rewindTo(int64_t place);
    void step();
    std::future<Traced> trace(TraceRequest request);
    /// Starts afresh from where this run started, even if a source's From has moved on since, as `end` has.
    void readAgain();

    size_t historyLimit() const { return historyLimit_; }
    /// It is kept for the next time.
    void setHistoryLimit(size_t bytes);

    const std::string& device() const { return device_; }
    void setDevice(const std::string& kind);

Q_SIGNALS:
    /// Every beat of the timer, for pages that follow work of their own.
    void ticked();
    /// Every new snapshot, for what answers the user's edits.
    void snapshotChanged();
    /// No more often than figures can be read, for what is costly to draw.
    void resultsChanged();
    /// In between, for the curves of a live run: as often as the UI thread can afford.
    void curvesChanged(const millrace::Snapshot& snapshot);
    void captureChanged();
    void withholdingChanged();
    void failureOutdated();
    void runFailed(const QString& reason);
    /// A sentence for the status bar.
    void noticed(const QString& text);

private:
    void poll();
    void followCurves();
    bool yieldsToBacklog(const Snapshot& latest) const;
    void handOverPipeline();
    void expectNews();
    void setCaptureName(const QString& name);
    void reportFailure();
    void followCluster();
    void followLock();
    void followSelection();
    void sample(const QString& id);
    bool readsChosenCluster() const;
    bool isWithheld(const StageSpec& stage) const;

    Document document_;
    ClusterLink link_;
    Navigator navigator_;
    std::string device_;
    size_t historyLimit_;
    QString captureName_;
    /// Sources of kernels.
    std::set<std::string> withheld_;
    std::set<std::string> allowed_;
    ClusterChoice readFrom_;
    std::shared_ptr<Profiler> profiler_;
    std::shared_ptr<Timeline> timeline_;
    std::shared_ptr<Engine> engine_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Snapshot> results_;
    std::string reportedFailure_;
    std::shared_ptr<const std::string> stopFailure_;
    QTimer timer_;
    QElapsedTimer sinceBeat_;
    QElapsedTimer sinceSnapshot_;
    QElapsedTimer sinceCurves_;
    int64_t curvesPlace_ = 0;
    int64_t workAtCurves_ = 0; ///< The UI thread's CPU time, in milliseconds.
    QElapsedTimer sinceResults_;
    QElapsedTimer sinceRequest_;
};

} // namespace millrace
