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
        bounded_ = range.bounded();
        for (const PlannedPartition& partition : read->planned())
            range_[partition.id] = {
                .offset = partition.from, .read = partition.from, .stop = bounded_ ? partition.stop : -1};
    }

    void step(sharing::Member& member) {
        member.poll(100ms);
        if (member.recalled()) {
            member.giveBack();
            idle_ = false;
        }
        const bool asks = member.share() && !member.committing() && kafka::Steady::now() >= nextLook_;
        if (!asks || (idle_ && !bounded_))
            return;
        nextLook_ = kafka::Steady::now() + 500ms;
        std::optional<Marks> committed = member.committed(stop_);
        if (!committed)
            return;
        // From now on `from` has no say, so a worker that dies at once leaves no gap.
        if (committed->empty())
            return member.commit(range_);
        checkWithinTopic(member, *committed);
        if (!joined_ && !join(member, *committed))
            return;
        setStops(*committed);
        Marks share;
        for (const int32_t partition : *member.share())
            if (const auto mark = committed->find(partition);
                mark != committed->end() ? !mark->second.isDone() : !bounded_)
                share[partition] = mark != committed->end() ? mark->second : Mark();
        if (!share.empty())
            takeTurn(member, share);
        else if (bounded_ &&
                 std::ranges::all_of(*committed, [](const auto& entry) { return entry.second.isDone(); }))
            total_.state = RunState::Finished;
        else if (!std::exchange(idle_, true))
            say("Nothing of {} is left for this worker. It stands by for the others.", topic_);
    }

    /// A bounded run that is under way keeps its stops. Otherwise this worker commits its own for all, and
    /// has joined once it sees them there.
    bool join(sharing::Member& member, Marks committed) {
        const auto isOpen = [](const auto& entry) { return entry.second.stop > entry.second.offset; };
        const bool underWay = std::ranges::any_of(committed, isOpen);
        const bool afterBoundedRun = !underWay && std::ranges::any_of(committed, [](const auto& entry) {
            return entry.second.isDone();
        });
        if (!std::exchange(toldOfEarlierRun_, true) && afterBoundedRun && !split_.windows().empty())
            say("warning: The group's last run wrote its open windows as they stood. New rows for those give "
                "a second row.");
        for (auto& [partition, mark] : committed)
            mark.stop = -1;
        setStops(committed);
        joined_ = underWay || std::ranges::none_of(committed, isOpen);
        if (!joined_)
            member.commit(committed);
        return joined_;
    }

    /// Fills in those that the group has not agreed on.
    void setStops(Marks& committed) const {
        for (const auto& [partition, own] : range_) {
            Mark& mark = committed.try_emplace(partition, Mark{0, 0}).first->second;
            mark.stop = mark.stop >= 0 ? mark.stop : std::max(own.stop, mark.read);
        }
        for (auto& [partition, mark] : committed)
            mark.stop = !bounded_ ? -1 : mark.stop >= 0 ? mark.stop : mark.offset;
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
        for (const auto& [partition, mark] : marks)
            places.push_back(fmt::format("{} from offset {}", partition, std::max<int64_t>(mark.offset, 0)));
        say("Taking partition{} {} of {}. If a worker died with {}, its last rows are written again.",
            marks.size() == 1 ? "" : "s", fmt::join(places, ", "), topic_, marks.size() == 1 ? "it" : "them");
        const Pipeline share = split_.forShare(marks);
        RunReport report(share);
        sharing::Turn turn(member, split_, marks, options_,
                           [](const std::string& sentence) { say("{}", sentence); });
        Snapshot end = *turn.run(share, folder_, stop_, [&](const Snapshot& now) { report.progress(now); });
        // A sink that has stalled must not hold the group up. Any lasting fault will come again.
        if (end.state == RunState::Failed && turn.wasRecalled())
            say("The partitions are moving, and their last rows will be written again. {}", end.failure);
        if (end.state != RunState::Failed || turn.wasRecalled()) {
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
    Marks range_; ///< What `from` and `until` meant as this worker started.
    bool bounded_ = false;
    bool joined_ = false;
    bool toldOfEarlierRun_ = false;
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
