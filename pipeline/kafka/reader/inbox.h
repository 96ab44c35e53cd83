#pragma once

#include "pipeline/engine/doorbell.h"
#include "pipeline/kafka/client/handles.h"

#include <algorithm>
#include <array>
#include <vector>

namespace millrace::kafka {

/// Fetched messages and events, taken from librdkafka many at a time, and from its clients in turn.
class Inbox {
public:
    Inbox() = default;
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;
    ~Inbox();

    /// Where that client is to put what it fetches. It must outlive the inbox.
    rd_kafka_queue_t* queueOf(rd_kafka_t* client);

    bool empty() const { return next_ == count_; }
    rd_kafka_message_t& front() const { return *messages_[next_]; }
    void pop() {
        rd_kafka_message_destroy(messages_[next_++]);
        // Another core has written these bytes, and a merge takes them from many places in turn.
        if (next_ + 2 < count_) {
            const auto* bytes = static_cast<const char*>(messages_[next_ + 2]->payload);
            __builtin_prefetch(bytes);
            __builtin_prefetch(bytes + std::min<size_t>(messages_[next_ + 2]->len, 96));
        }
    }

    /// Takes what has arrived, or else waits for a message. It may stay empty before the time is up.
    void refill(int timeoutMs);

private:
    bool takeArrived();

    Doorbell arrived_;
    std::vector<std::pair<rd_kafka_t*, Queue>> queues_;
    size_t turn_ = 0;
    std::array<rd_kafka_message_t*, 512> messages_{};
    size_t next_ = 0;
    size_t count_ = 0;
};

} // namespace millrace::kafka
