#pragma once

#include "pipeline/engine/raw_batch.h"
#include "pipeline/formats/writing/patience.h"
#include "pipeline/kafka/settings.h"

#include <memory>
#include <span>
#include <stop_token>

namespace millrace {

struct OutgoingMessage {
    std::optional<std::string_view> key{};
    std::optional<std::string_view> value{}; ///< None makes a tombstone.
    int64_t time = noTime;                   ///< Microseconds; now by default.
    int32_t partition =
        -1; ///< By default the one that Java's client picks for the key, or any if there is none.
    std::span<const RawBatch::Header> headers{};
};

struct ProducerOptions {
    /// A missing topic is created with this many partitions. With 0 that is left to the cluster's policy.
    int32_t createPartitions = 0;
    Settings topicSettings{}; ///< Of a topic that is created with `createPartitions`.
    /// Makes opening give up at once, and waiting give up in time for `deadline`. Each throws.
    std::stop_token stop{};
    bool mayCreate = true;        ///< Otherwise a missing topic is an error.
    bool outlastsOutages = false; ///< Otherwise a message that is not confirmed within 30 s is an error.
    Patience::Tell tell{};
    Deadline deadline{}; ///< `stop` sets it as usual, unless it is set already.
};

/// Where the cluster has put a message.
struct Delivery {
    int32_t partition = -1;
    int64_t offset = -1;
};

/// Writes to one topic, in order and without duplicates. For one thread at a time. Every member throws an
/// exception that names the cause once a message is known not to have arrived.
class Producer {
public:
    /// Waits until the topic takes messages. Refuses a read-only cluster without connecting.
    Producer(const Connection& connection, const std::string& topic, const ProducerOptions& options = {});
    /// Drops what is not yet confirmed: call flush() first.
    ~Producer();

    /// Copies the message. Waits while too many are on their way.
    void send(const OutgoingMessage& message);
    /// Waits until the cluster has confirmed every message.
    void flush();
    /// Takes in the cluster's answers, without waiting.
    void poll();

    /// Of the message that was confirmed last.
    Delivery delivery() const;
    int64_t confirmed() const;
    int32_t partitions() const;
    bool createdTopic() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace millrace
