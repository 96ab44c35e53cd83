#include "pipeline/playground/playground.h"

#include "pipeline/kafka/client/queries.h"
#include "pipeline/playground/generator.h"
#include "pipeline/playground/mock_cluster.h"

#include <atomic>
#include <deque>
#include <thread>
#include <utility>

namespace millrace {
namespace {

using namespace std::chrono_literals;
using kafka::Steady;

constexpr int32_t brokerCount = 3;
/// So that a reader that starts at once finds something.
constexpr double firstMessages = 1000;
/// After a longer stall, such as a suspended laptop, the messages that were due are not made up for.
constexpr int64_t longestCatchUpMicros = 1'000'000;
/// For a broker that is down. Beyond that the generators pause.
constexpr int mostWaiting = 200'000;

/// Each round costs a request for each partition, and the mock walks a list of all that it keeps for each
/// fetch. So a round carries a few hundred messages, if that does not take too long.
Steady::duration roundAt(double rate) {
    const auto wanted = std::chrono::duration<double>(500 / std::max(rate, 1.0));
    return std::clamp<Steady::duration>(std::chrono::duration_cast<Steady::duration>(wanted), 25ms, 100ms);
}

double withinLimits(double rate) {
    return rate > 0 ? std::min(rate, Playground::maxRate) : 0;
}

} // namespace

class Playground::Cluster {
public:
    explicit Cluster(const PlaygroundOptions& options)
        : rate(withinLimits(options.rate)), mock(brokerCount),
          producer_(mock.connection(), {RD_KAFKA_PRODUCER,
                                        {{"acks", "1"},
                                         {"linger.ms", "1000"}, // Each round ends in a flush.
                                         {"message.timeout.ms", "0"},
                                         {"queue.buffering.max.messages", "0"}}}) {
        for (const playground::GeneratorType& type : playground::generatorTypes()) {
            const std::string name(type.topic);
            mock.createTopic(name, type.partitions);
            feeds_.emplace_back(type, producer_.topic(name), type.create(options.seed));
            kafka::Queries(producer_, {}).describeExisting(name);
        }
        const int64_t now = kafka::wallMicros();
        for (Feed& feed : feeds_) {
            const double seconds = std::min(firstMessages / std::max(rate.load(), 1.0), 1.0);
            const auto backlog =
                static_cast<int64_t>((feed.type.ownRate > 0 ? feed.type.backlogSeconds : seconds) * 1e6);
            feed.written = now - (rate > 0 ? backlog : 0);

            write(feed, {});
        }
        flush({});
        thread_ = std::jthread([this](const std::stop_token& stop) {
            for (auto due = Steady::now() + roundAt(rate); kafka::sleepUntil(due, stop);) {
                due = Steady::now() + roundAt(rate);
                for (Feed& feed : feeds_)
                    write(feed, stop);
                flush(stop);
            }
        });
    }

    int64_t produced(std::string_view topic) const {
        int64_t count = 0;
        for (const Feed& feed : feeds_)
            count += topic.empty() || topic == feed.type.topic ? feed.produced.load() : 0;
        return count;
    }

    std::atomic<double> rate;
    playground::MockCluster mock;

private:
    struct Feed {
        const playground::GeneratorType& type;
        kafka::TopicHandle topic;
        std::unique_ptr<playground::Generator> generator;
        int64_t written = 0; ///< The time up to which messages have been written.
        double owed = 0;     ///< The fraction of a message left over from the last round.
        bool begun = false;
        int64_t sent = 0;
        std::atomic<int64_t> produced = 0; ///< Of those, what the brokers have.
    };

    /// Writes the messages that have fallen due, with times spread evenly up to now.
    void write(Feed& feed, const std::stop_token& stop) {
        const int64_t now = std::max(kafka::wallMicros(), feed.written);
        const int64_t behind = now - std::exchange(feed.written, now);
        const int64_t span =
            std::exchange(feed.begun, true) ? std::min(behind, longestCatchUpMicros) : behind;
        feed.owed += (feed.type.ownRate > 0 && rate > 0 ? feed.type.ownRate : rate.load()) *
                     static_cast<double>(span) / 1e6;
        const auto count = static_cast<int64_t>(feed.owed);
        feed.owed -= static_cast<double>(count);
        if (!mock.allUp() && rd_kafka_outq_len(producer_.get()) > mostWaiting)
            return;
        for (int64_t i = 1; i <= count && !stop.stop_requested(); ++i)
            feed.sent += send(feed, now - span + span * i / count) ? 1 : 0;
    }

    /// Waiting for the brokers bounds the producer's queue at one round. While one is down, what is meant for
    /// it waits in the queue, and the others still get theirs.
    void flush(const std::stop_token& stop) {
        while (rd_kafka_flush(producer_.get(), 100) != RD_KAFKA_RESP_ERR_NO_ERROR)
            if (stop.stop_requested() || !mock.allUp())
                return;
        for (Feed& feed : feeds_)
            feed.produced = feed.sent;
    }

    bool send(const Feed& feed, int64_t time) {
        const auto [partition, key, value] = feed.generator->next(time);
        return !value.empty() &&
               rd_kafka_producev(
                   producer_.get(), RD_KAFKA_V_RKT(feed.topic.get()), RD_KAFKA_V_PARTITION(partition),
                   RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_KEY(key.data(), key.size()),
                   RD_KAFKA_V_VALUE(const_cast<char*>(value.data()), value.size()),
                   RD_KAFKA_V_TIMESTAMP(time / 1000), RD_KAFKA_V_END) == RD_KAFKA_RESP_ERR_NO_ERROR;
    }

    kafka::Client producer_;
    std::deque<Feed> feeds_;
    std::jthread thread_;
};

Playground::Playground(const PlaygroundOptions& options) : cluster_(std::make_unique<Cluster>(options)) {}

Playground::~Playground() = default;

Connection Playground::connection() const {
    return cluster_->mock.connection();
}

playground::MockCluster& Playground::brokers() {
    return cluster_->mock;
}

void Playground::setRate(double messagesASecond) {
    cluster_->rate = withinLimits(messagesASecond);
}

double Playground::rate() const {
    return cluster_->rate;
}

int64_t Playground::produced(std::string_view topic) const {
    return cluster_->produced(topic);
}

std::vector<Playground::Topic> Playground::topics() {
    std::vector<Topic> topics;
    for (const playground::GeneratorType& type : playground::generatorTypes())
        topics.push_back({std::string(type.topic), std::string(type.description)});
    return topics;
}

std::string Playground::limits() {
    return "The playground keeps only the last 5 MiB of each partition, in memory. It cannot seek by time, "
           "list groups, compact topics or hide aborted transactions, and has no TLS or SASL.";
}

} // namespace millrace
