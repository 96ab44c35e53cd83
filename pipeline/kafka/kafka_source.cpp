#include "pipeline/kafka/kafka_source.h"

#include "pipeline/kafka/reader/outages.h"
#include "pipeline/kafka/reader/read_plan.h"
#include "pipeline/kafka/reader/topic_watch.h"

#include <fmt/format.h>

namespace millrace::kafka {
namespace {

using namespace std::chrono_literals;

/// A bounded read must end, so it waits only this long for a partition that went offline.
constexpr auto longestOutage = 60s;
constexpr auto betweenExpiryNotices = 10s;

Connection forReading(Connection connection, const ReadScope& scope, Fetcher::Order order) {
    if (scope.showAborted)
        connection.settings.emplace_back("isolation.level", "read_uncommitted");
    return Throttle::narrowed(std::move(connection), order == Fetcher::ByTime);
}

class KafkaSource final : public TopicRead {
public:
    KafkaSource(const Connection& connection, const std::string& topic, const ReadRange& range,
                const ReadScope& scope, Fetcher::Order order, const std::stop_token& stop)
        : topic_(topic), bounded_(range.bounded()), throttle_(connection.bytesPerSecond),
          client_(forReading(connection, scope, order), clientOptions(connection, order)),
          first_(Queries(client_, stop).describeSettled(topic)), watch_(client_, first_),
          plan_(client_, throttle_, first_, range, scope, stop), backlog_(plan_.takeBacklog()),
          fetcher_(client_, topic, order, stop, &throttle_), outages_(topic),
          ends_(plan_.partitions().size(), -1), notices_(plan_.notices()), missed_(plan_.missed()) {
        addConsumers(connection, scope, order, stop);
        follow(plan_.cluster());
        for (const PartitionInfo& partition : plan_.partitions()) {
            if (!partition.offline() || !bounded_)
                continue;
            if (plan_.chosen(partition.id))
                notices_.push_back(
                    fmt::format("Partition {} of {} is left out of this read.", partition.id, topic));
            fetcher_.start(partition.id, {.from = -1, .stop = -1});
        }
        watch_.awaitStart(stop);
    }

    void read(RawBatch& batch, const ReadLimits& limits) override {
        if (const auto look = watch_.take())
            takeIn(*look);

        batch.topic = topic_;
        if (backlog_ && !backlog_->empty())
            backlog_->fill(batch, limits);
        else
            fetch(batch, limits);
        if (backlog_ && backlog_->empty())
            backlog_.reset();
        batch.finished = bounded_ && !backlog_ && fetcher_.finished();
        reportProgress(batch);
        reportNews(batch);
    }

    const std::vector<PlannedPartition>& planned() const override { return plan_.planned(); }
    bool scansForTime() const override { return plan_.scansForTime(); }

private:
    int32_t partitionCount() const { return static_cast<int32_t>(ends_.size()); }

    Client::Options clientOptions(const Connection& connection, Fetcher::Order order) {
        return {.defaults = Fetcher::settings(order, bounded_, connection.playground),
                .configure = throttle_.meter()};
    }

    void addConsumers(const Connection& connection, const ReadScope& scope, Fetcher::Order order,
                      const std::stop_token& stop) {
        int64_t waiting = 0;
        for (const PlannedPartition& partition : plan_.planned())
            waiting += partition.stop - partition.from;
        const int32_t wanted = scope.consumers > 0 ? scope.consumers
                               : connection.bytesPerSecond > 0
                                   ? 1
                                   : consumersFor(waiting, static_cast<int32_t>(first_.brokers.size()),
                                                  std::thread::hardware_concurrency());
        while (std::ssize(others_) + 1 < std::min(wanted, partitionCount()))
            others_.emplace_back(forReading(connection, scope, order), clientOptions(connection, order));
        for (Client& other : others_) {
            // A client that does not know the leaders yet would pause before its first fetch.
            fetcher_.share(other);
            Queries(other, stop).describe(topic_);
        }
    }

    void fetch(RawBatch& batch, const ReadLimits& limits) {
        // On a silent topic the batch's time starts with its first message, which saves most of the waking.
        const bool silent = !bounded_ && Steady::now() > heardAt_ + 1s;
        fetcher_.allow(silent ? 10 * limits.wait : limits.wait);
        while (const rd_kafka_message_t* message = fetcher_.next()) {
            if (batch.size() == 0) {
                heardAt_ = Steady::now();
                if (silent)
                    fetcher_.allow(limits.wait);
            }
            appendRecord(batch, *message);
            if (batch.size() >= limits.rows || batch.bytes.size() + batch.extras.size() >= limits.bytes)
                break;
        }
    }

    void takeIn(const TopicWatch::Look& look) {
        if (!look.gone.empty())
            throw TopicGone(look.gone);
        follow(look.cluster);
        const auto futureEnd = plan_.futureEnd();
        for (int32_t id = 0; bounded_ && id < partitionCount(); ++id) {
            const Fetcher::Cursor& cursor = fetcher_.cursor(id);
            if (cursor.finished)
                continue;
            if (const auto* outage = outages_.of(id)) {
                if (Steady::now() - outage->since > longestOutage)
                    throw std::runtime_error(fmt::format(
                        "Partition {} of {} has been offline for a minute. {}", id, topic_, outage->cause));
            } else if (futureEnd && look.askedAt >= *futureEnd && cursor.stretch.stop == never) {
                fetcher_.stopAt(id, look.cluster.topics.front().partitions[id].end);
            }
        }
    }

    /// Starts to read the partitions that have come within reach.
    void follow(const ClusterSnapshot& cluster) {
        if (const TopicInfo* topic = cluster.topic(topic_)) {
            if (!bounded_ && topic->partitions.size() > ends_.size()) {
                ends_.resize(topic->partitions.size(), -1);
                notices_.push_back(
                    fmt::format("The topic {} has grown to {} partitions.", topic_, ends_.size()));
            }
            for (const PartitionInfo& partition : topic->partitions) {
                if ((partition.offline() && plan_.chosen(partition.id)) || partition.id >= partitionCount())
                    continue;
                ends_[partition.id] = std::max(ends_[partition.id], partition.end);
                if (!fetcher_.cursor(partition.id).started)
                    fetcher_.start(partition.id, plan_.stretchOf(partition));
            }
        }
        for (std::string& notice : outages_.update(cluster, partitionCount()))
            notices_.push_back(std::move(notice));
    }

    void reportProgress(RawBatch& batch) {
        batch.partitions.reserve(ends_.size());
        for (int32_t id = 0; id < partitionCount(); ++id) {
            const Fetcher::Cursor& cursor = fetcher_.cursor(id);
            PartitionProgress progress{id, std::max<int64_t>(cursor.position, 0), cursor.stretch.stop};
            if (cursor.stretch.stop != never) {
                progress.finished = cursor.finished;
                progress.atEnd = cursor.finished && progress.end >= 0;
            } else if (!cursor.started || outages_.of(id) != nullptr) {
                progress.end = -1;
            } else {
                // Every fetch brings the end offset with it; this only looks it up.
                int64_t low = -1;
                int64_t high = -1;
                rd_kafka_get_watermark_offsets(fetcher_.clientOf(id), topic_.c_str(), id, &low, &high);
                progress.end = ends_[id] = std::max({ends_[id], high, cursor.position});
                progress.atEnd = cursor.position == progress.end;
            }
            if (const auto position = backlog_ ? backlog_->position(id) : std::nullopt)
                progress = {id, *position, progress.end};
            batch.partitions.push_back(progress);
        }
    }

    void reportNews(RawBatch& batch) {
        batch.notices = std::exchange(notices_, {});
        for (std::string& notice : fetcher_.takeNotices())
            batch.notices.push_back(std::move(notice));
        batch.missed = std::exchange(missed_, 0) + fetcher_.takeMissed();
        missedUntold_ += batch.missed;
        if (missedUntold_ > 0 && (batch.finished || Steady::now() >= nextExpiryNotice_)) {
            batch.notices.push_back(
                fmt::format("{} {} of {} expired unread. Reading resumes at the first that remains.",
                            missedUntold_, missedUntold_ == 1 ? "offset" : "offsets", topic_));
            missedUntold_ = 0;
            nextExpiryNotice_ = Steady::now() + betweenExpiryNotices;
        }
    }

    std::string topic_;
    bool bounded_;
    Throttle throttle_;
    Client client_;
    std::deque<Client> others_; ///< They only fetch.
    ClusterSnapshot first_;
    TopicWatch watch_;
    ReadPlan plan_;
    std::optional<Backlog> backlog_;
    Fetcher fetcher_;
    Outages outages_;
    std::vector<int64_t> ends_; ///< For each partition, the greatest end offset heard of.
    std::vector<std::string> notices_;
    int64_t missed_;
    int64_t missedUntold_ = 0;
    Steady::time_point nextExpiryNotice_;
    Steady::time_point heardAt_ = Steady::now();
};

class StoppedSource final : public Source {
public:
    void read(RawBatch& batch, const ReadLimits&) override { batch.finished = true; }
};

} // namespace
} // namespace millrace::kafka

namespace millrace {

std::unique_ptr<TopicRead> openTopicRead(const Connection& connection, const std::string& topic,
                                         const ReadRange& range, const ReadScope& scope, bool mergeByTime,
                                         const std::stop_token& stop) {
    using kafka::Fetcher;
    const auto order = mergeByTime && range.bounded() ? Fetcher::ByTime : Fetcher::AsFetched;
    return std::make_unique<kafka::KafkaSource>(connection, topic, range, scope, order, stop);
}

int32_t consumersFor(int64_t messages, int32_t brokers, unsigned cores) {
    // Unpacking is about a third of the work. With more than four, the thread that copies would be the limit.
    const auto threads = static_cast<int32_t>(cores / 3);
    return messages < 1'000'000 ? 1 : std::clamp(threads / std::max(brokers, 1), 1, 4);
}

std::unique_ptr<Source> openKafkaSource(const Connection& connection, const std::string& topic,
                                        const ReadRange& range, const SourceContext& context,
                                        int32_t consumers) {
    return openScopedSource(connection, topic, range, {.consumers = consumers}, context);
}

std::unique_ptr<Source> openScopedSource(const Connection& connection, const std::string& topic,
                                         const ReadRange& range, const ReadScope& scope,
                                         const SourceContext& context) {
    const ReadRange wanted =
        context.sample ? ReadRange{{ReadStart::Last, *context.sample}, {ReadEnd::End}} : range;
    try {
        return openTopicRead(connection, topic, wanted, context.sample ? ReadScope{scope.partitions} : scope,
                             context.mergeByTime, context.stop);
    } catch (const kafka::Stopped&) {
        return std::make_unique<kafka::StoppedSource>();
    }
}

} // namespace millrace
