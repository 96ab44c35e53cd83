#pragma once

#include "kernels/device.h"
#include "pipeline/engine/alerts.h"
#include "pipeline/engine/coverage.h"
#include "pipeline/engine/view_data.h"
#include "pipeline/formats/problem.h"
#include "pipeline/graph/diagnostic.h"
#include "pipeline/graph/match_preview.h"
#include "pipeline/graph/pipeline.h"

namespace millrace {

struct Schema;

enum class RunState : uint8_t {
    Idle, ///< Not run yet, or stopped. Results and history stay, and edits still replay.
    Starting,
    Running,
    Paused, ///< Views are frozen. Reading, processing and sinks go on.
    Finished,
    Failed,
};

/// Whether a run is under way, paused or not.
constexpr bool isLive(RunState state) {
    return state == RunState::Starting || state == RunState::Running || state == RunState::Paused;
}

/// Something that the form shows beneath a parameter, such as an input of the chosen model.
struct Fact {
    std::string param;
    std::string label;
    std::string text;

    bool operator==(const Fact&) const = default;
};

struct StageStatus {
    std::vector<Diagnostic> diagnostics;
    bool runningOldSettings = false; ///< The stage has an error, or feeds a sink, so an edit has not applied.
    /// What forms can offer. Below a source these are the fields that messages have shown, in order of
    /// appearance and then the metadata.
    std::vector<Field> inputColumns;
    std::vector<Field> outputColumns;
    std::shared_ptr<const Schema> schema; ///< Of a source that a run has read. May be null.
    /// Values that suit the input, by parameter, such as the payload's own time field.
    std::map<std::string, Param> proposals;
    std::vector<Fact> facts;

    std::string ranOn; ///< A DeviceInfo::badge. Empty until it has run.
    std::string note;  ///< A few words on how it is doing: "keeps 80%", "8 groups · 0 late".
    int64_t rowsIn = 0;
    int64_t rowsOut = 0;
    int64_t lateRows = 0;
    int64_t skippedRows = 0;        ///< To keep up with the newest.
    double rowsPerSecond = 0;       ///< On its output wire; into it if it has none.
    std::vector<float> recentRates; ///< The same for the last half minute, oldest first.
    double millisPerBatch = 0;
    double load = 0;     ///< The share of recent time that it took. For a source, of the decoding threads'.
    double heldBack = 0; ///< For a source, the share that its reader waited for room among the stages.
    std::shared_ptr<const ViewData> view; ///< For views. The same pointer while nothing has changed.
    Coverage coverage;                    ///< The messages that `view`, or the stage's state, stands for.
    std::shared_ptr<const AlertLog>
        alerts; ///< Of an Alert stage. The same pointer while nothing has changed.
    std::shared_ptr<const MatchPreview> preview; ///< Of a stage with a pattern. May be null.
};

/// The whole run, at one moment.
struct Metrics {
    double seconds = 0; ///< Since the run started.
    double messagesPerSecond = 0;
    double bytesPerSecond = 0;
    double latencyP50Millis = 0; ///< From receiving a message until every stage has taken it in.
    double latencyP99Millis = 0;
    int64_t lag = 0; ///< Messages in Kafka that are yet to be read.
};

struct MessagePreview {
    std::string topic;
    int32_t partition = 0;
    int64_t offset = 0;
    int64_t time = noTime;
    Value key;   ///< String, Bytes or null.
    Value value; ///< Likewise, and cut short if `size` is greater.
    size_t size = 0;
};

/// The latest rows on a wire: see Engine::peek().
struct PeekedRows {
    std::string stage;
    std::shared_ptr<const ViewData> view; ///< A table. May be null.
    Coverage coverage;
};

/// Everything that the engine shows. Immutable.
struct Snapshot {
    uint64_t revision = 0; ///< Of the pipeline that the diagnostics and columns belong to.
    RunState state = RunState::Idle;
    std::string failure;              ///< Why the run failed.
    bool badPipeline = false;         ///< The failure is the pipeline's fault: see the diagnostics.
    bool canGoOn = false;             ///< The device failed, and the run waits for Engine::setDevice().
    std::vector<std::string> notices; ///< The latest sentences about the run, oldest first.
    int64_t noticeCount = 0;
    /// It has stopped and its sinks are closed, but the stages are still at a long step. Their results, and
    /// the answers to later requests, come after that.
    bool finishing = false;
    /// The latest failure that a stop has caused, which outlasts its run. The same pointer until the next.
    std::shared_ptr<const std::string> stopFailure;

    DeviceInfo device; ///< Empty until one is open.
    std::string deviceReason;
    size_t deviceMemory = 0;

    std::map<std::string, StageStatus> stages;
    std::shared_ptr<const PeekedRows> peeked; ///< Null until there are some.

    int64_t messages = 0;
    int64_t bytes = 0;
    int64_t missed = 0;             ///< Offsets that expired unread.
    std::optional<double> progress; ///< From 0 to 1, for a bounded run.
    std::vector<Metrics> metrics;   ///< Four a second for the last two minutes, oldest first.

    int64_t historyMessages = 0;
    size_t historyBytes = 0;
    size_t historyLimit = 0;
    size_t columnBytes = 0; ///< The decoded columns that are kept beside those.
    // Places in history, each a count of the run's messages.
    int64_t historyStart = 0;
    int64_t historyEnd = 0;
    int64_t shownPlace = 0; ///< The views show the run up to here.
    bool rewound = false;   ///< They were computed again for that place: see Engine::rewindTo().
    bool replaying = false; ///< An edit or a rewind is under way.

    int64_t problemCount = 0;
    int64_t problemsListed = 0; ///< How many have ever been in `problems`. A flood is counted, not listed.
    std::shared_ptr<const std::vector<Problem>> problems; ///< The latest, oldest first. May be null.
    std::shared_ptr<const std::vector<ProblemGroup>> problemGroups;    ///< All, by cause. May be null.
    std::shared_ptr<const std::vector<MessagePreview>> latestMessages; ///< Likewise.
};

} // namespace millrace
