#pragma once

#include "pipeline/engine/raw_batch.h"
#include "pipeline/kafka/client/client.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/kafka/reader/inbox.h"
#include "pipeline/kafka/reader/throttle.h"

#include <deque>
#include <limits>
#include <queue>

namespace millrace::kafka {

constexpr int64_t never = std::numeric_limits<int64_t>::max();

/// What to read of one partition.
struct Stretch {
    int64_t from = 0;
    int64_t stop = never;       ///< The first offset that is not wanted.
    int64_t firstOffset = 0;    ///< Records before this offset are passed over,
    int64_t firstTime = noTime; ///< and so are records from before this time.
    int64_t stopTime = never;   ///< The first record of this time or later ends the stretch.
};

/// Microseconds, or noTime.
int64_t timeOf(const rd_kafka_message_t& message);
/// Copies a record, with its key and headers.
void appendRecord(RawBatch& batch, const rd_kafka_message_t& message);

/// Fetches stretches of a topic's partitions, with no group, and hands out their records one by one.
class Fetcher {
public:
    enum Order {
        AsFetched,
        ByTime, ///< Always the partition whose next record is oldest; of equals, the lowest.
    };

    struct Cursor {
        Stretch stretch;
        int64_t position = 0; ///< Every wanted record before it has been handed out.
        bool started = false;
        bool finished = false;
        bool resuming = false; ///< `position` has expired, and the first offset that remains is asked for.
        int errorsInARow = 0;
        Inbox* inbox = nullptr;
    };

    /// What a client needs to be fetched with.
    static Settings settings(Order order, bool bounded, bool playground);

    /// A client's fetchers share one throttle, if they have any.
    Fetcher(Client& client, const std::string& topic, Order order, std::stop_token stop,
            Throttle* throttle = nullptr);
    ~Fetcher();

    /// Deals the partitions out to one more client, whose threads fetch and unpack them. Before start().
    void share(Client& client);
    /// The client that fetches a partition.
    rd_kafka_t* clientOf(int32_t partition) const { return consumerOf(partition).client; }

    /// Once for each partition; in the order ByTime, before the first next().
    void start(int32_t partition, const Stretch& stretch);
    /// Gives a stretch that was open its last offset.
    void stopAt(int32_t partition, int64_t offset);

    /// Lets next() wait for the network for this long from now.
    void allow(Steady::duration wait);
    /// The next record, valid until the next call. Null if time is up, all is read or `stop` is set.
    /// Throws if the topic cannot be read any further.
    const rd_kafka_message_t* next();

    const Cursor& cursor(int32_t partition) const;
    bool finished() const { return unfinished_ == 0; }
    /// The offsets that expired unread, and the errors that librdkafka will retry, since the last call.
    int64_t takeMissed() { return std::exchange(missed_, 0); }
    std::vector<std::string> takeNotices() { return std::exchange(notices_, {}); }

private:
    using Head = std::pair<int64_t, int32_t>; ///< The time of a partition's next record, and the partition.

    struct Consumer {
        rd_kafka_t* client;
        TopicHandle topic;
    };

    const Consumer& consumerOf(int32_t partition) const { return consumers_[partition % consumers_.size()]; }
    const rd_kafka_message_t* nextByTime();
    /// Brings a wanted record to the front, unless time is up or `done` comes true.
    template <class Done>
    bool advance(Inbox& inbox, Done done);
    void refill(Inbox& inbox);
    const rd_kafka_message_t* handOut(Inbox& inbox);
    bool wanted(const rd_kafka_message_t& message);
    void onEvent(const rd_kafka_message_t& event, Cursor& cursor);
    void resume(int32_t partition, int64_t firstRemaining);
    void moveTo(int32_t partition, int64_t position);
    void consume(int32_t partition, int64_t offset);

    std::string name_;
    std::vector<Consumer> consumers_;
    Order order_;
    std::stop_token stop_;
    Throttle* throttle_;
    std::deque<Inbox> inboxes_; ///< One for all partitions, or one for each in the order ByTime.
    std::vector<Cursor> cursors_;
    int32_t unfinished_ = 0;

    Inbox* handedOut_ = nullptr;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
    std::vector<int32_t> headless_;

    Steady::time_point deadline_;
    bool timeIsUp_ = false;
    int64_t missed_ = 0;
    std::vector<std::string> notices_;
};

} // namespace millrace::kafka
