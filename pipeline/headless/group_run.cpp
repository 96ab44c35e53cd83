#include "pipeline/headless/group_run.h"

#include "pipeline/headless/run_report.h"
#include "pipeline/kafka/client/queries.h"
#include "pipeline/sharing/turn.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

using namespace std::chrono_literals;
using sharing::Mark;
using sharing::Marks;

template <class... Args>
void say(fmt::format_string<Args...> sentence, Args&&... args) {
    fmt::print(stderr, "{}\n", fmt::format(sentence, std::forward<Args>(args)...));
}

void addEarlier(Snapshot& latest, const Snapshot& earlier) {
    latest.messages += earlier.messages;
    latest.bytes += earlier.bytes;
    latest.missed += earlier.missed;
    latest.problemCount += earlier.problemCount;
    for (const auto& [id, before] : earlier.stages) {
        StageStatus& status = latest.stages[id];
        status.rowsIn += before.rowsIn;
        status.rowsOut += before.rowsOut;
        status.lateRows += before.lateRows;
    }
}

class Worker {
public:
    Worker(const std::string& group, const sharing::Split& split, const std::filesystem::path& folder,
           const EngineOptions& options, const std::stop_token& stop)
        : group_(group), split_(split), folder_(folder), options_(options), stop_(stop),
          topic_(split.stream().text("topic")),
          connection_(options.connect(split.stream().text("cluster"), split.stream().text("brokers"))) {
        if (connection_.readOnly)
            throw PipelineError(
                fmt::format("A group commits offsets, but the cluster {} is read-only. Unlock it "
                            "in the window's cluster editor.",
                            connection_.name));
        if (connection_.playground)
            throw PipelineError("Each process has a playground of its own, so there is nothing to share.");
    }

    Snapshot run() {
        try {
            findRange();
            sharing::Member member(connection_, group_, topic_);
            while (!stop_.stop_requested() && total_.state != RunState::Failed &&
                   total_.state != RunState::Finished)
                step(member);
        } catch (const kafka::Stopped&) {
            total_.state = RunState::Idle;
        }
        return total_;
    }

private:
    /// Turns `from` and `until` into offsets, once.
    void findRange() {
        const ReadRange range{parseFrom(split_.stream().text("from")),
                              parseUntil(split_.stream().text("until"))};
        const ReadScope scope{.showAborted = split_.stream().text("aborted") == "show"};
        kafka::Client client(connection_, {});
        const auto count =
            kafka::Queries(client, stop_).describeSettled(topic_).topics.front().partitions.size();
        const auto read = openTopicRead(connection_, topic_, range, scope, false, stop_);
        if (range.bounded() && read->planned().size() < count)
            throw std::runtime_error(
                fmt::format("A partition of {} is offline, so its end is unknown.", topic_));
        for (const PlannedPartition& partition : read->planned()) {
            starts_[partition.id] = {partition.from, partition.from};
            if (range.bounded())
                stops_[partition.id] = partition.stop;
        }
    }

    void step(sharing::Member& member) {
        member.poll(100ms);
        if (member.recalled()) {
            member.giveBack();
            idle_ = false;
        }
        const bool asks = member.share() && !member.committing() && kafka::Steady::now() >= nextLook_;
        if (!asks || (idle_ && stops_.empty()))
            return;
        nextLook_ = kafka::Steady::now() + 500ms;
        const std::optional<Marks> committed = member.committed(stop_);
        if (!committed)
            return;
        // From now on `from` has no say, so a worker that dies at once leaves no gap.
        if (committed->empty())
            return member.commit(starts_);
        const auto done = [&](const auto& stop) {
            return committed->contains(stop.first) ? committed->at(stop.first).offset >= stop.second
                                                   : stop.second == 0;
        };
        Marks share;
        for (const int32_t partition : *member.share())
            if (const auto stop = stops_.find(partition);
                stops_.empty() || (stop != stops_.end() && !done(*stop)))
                share[partition] = committed->contains(partition) ? committed->at(partition) : Mark();
        checkWithinTopic(member, *committed);
        if (!share.empty())
            takeTurn(member, share);
        else if (!stops_.empty() && std::ranges::all_of(stops_, done))
            total_.state = RunState::Finished;
        else if (!std::exchange(idle_, true))
            say("Nothing of {} is left for this worker. It stands by for the others.", topic_);
    }

    void checkWithinTopic(sharing::Member& member, const Marks& committed) {
        if (std::exchange(checked_, true))
            return;
        const ClusterSnapshot cluster = kafka::Queries(member.client(), stop_).describeSettled(topic_);
        for (const PartitionInfo& partition : cluster.topics.front().partitions)
            if (const auto mark = committed.find(partition.id);
                mark != committed.end() && !partition.offline() && mark->second.offset > partition.end &&
                split_.stream().text("aborted") != "show")
                throw std::runtime_error(fmt::format("The group {} has committed offset {} of partition {}, "
                                                     "but {} ends at {} there. Reset the "
                                                     "group's offsets, or choose another id.",
                                                     group_, mark->second.offset, partition.id, topic_,
                                                     partition.end));
    }

    void takeTurn(sharing::Member& member, const Marks& marks) {
        TextList places;
        std::map<int32_t, int64_t> stops;
        for (const auto& [partition, mark] : marks) {
            places.push_back(fmt::format("{} from offset {}", partition, std::max<int64_t>(mark.offset, 0)));
            // The open windows of a worker that began later, and so stops later, must be completed.
            if (!stops_.empty())
                stops[partition] = std::max(stops_.at(partition), mark.read);
        }
        say("Taking partition{} {} of {}. If a worker died with {}, its last rows are written again.",
            marks.size() == 1 ? "" : "s", fmt::join(places, ", "), topic_, marks.size() == 1 ? "it" : "them");
        const Pipeline share = split_.forShare(marks, stops);
        RunReport report(share);
        sharing::Turn turn(member, split_, marks, options_);
        Snapshot end = *turn.run(share, folder_, stop_, [&](const Snapshot& now) { report.progress(now); });
        if (!turn.uncommitted().empty())
            say("The last offsets were not committed, so their rows will be written again. {}.",
                turn.uncommitted());
        // A field that a short share never showed is no fault of the pipeline.
        const bool faultless = end.badPipeline && report.errors(end, false).empty() && member.recalled();
        if (end.state != RunState::Failed || faultless) {
            end.state = RunState::Idle;
            end.badPipeline = false;
        }
        addEarlier(end, total_);
        total_ = std::move(end);
        nextLook_ = kafka::Steady::now() + 200ms;
    }

    const std::string& group_;
    const sharing::Split& split_;
    const std::filesystem::path& folder_;
    const EngineOptions& options_;
    const std::stop_token& stop_;
    std::string topic_;
    Connection connection_;
    Marks starts_;
    std::map<int32_t, int64_t> stops_; ///< Empty if the read is live.
    kafka::Steady::time_point nextLook_;
    bool idle_ = false;
    bool checked_ = false;
    Snapshot total_;
};

} // namespace

Snapshot runInGroup(const std::string& group, const sharing::Split& split,
                    const std::filesystem::path& folder, const EngineOptions& options,
                    const std::stop_token& stop) {
    for (const std::string& proviso : split.provisos())
        say("{}", proviso);
    return Worker(group, split, folder, options, stop).run();
}

} // namespace millrace
