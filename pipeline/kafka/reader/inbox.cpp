#include "pipeline/kafka/reader/inbox.h"

#include <algorithm>

namespace millrace::kafka {

Inbox::~Inbox() {
    while (!empty())
        pop();
    for (const auto& [client, queue] : queues_)
        rd_kafka_queue_cb_event_enable(queue.get(), nullptr, nullptr);
}

rd_kafka_queue_t* Inbox::queueOf(rd_kafka_t* client) {
    for (const auto& [owner, queue] : queues_)
        if (owner == client)
            return queue.get();
    rd_kafka_queue_t* queue = queues_.emplace_back(client, rd_kafka_queue_new(client)).second.get();
    // librdkafka can wait for only one queue, and its batch call would wait until the batch was full.
    rd_kafka_queue_cb_event_enable(
        queue, [](rd_kafka_t*, void* bell) { static_cast<Doorbell*>(bell)->ring(); }, &arrived_);
    return queue;
}

void Inbox::refill(int timeoutMs) {
    if (takeArrived() || timeoutMs <= 0)
        return;
    arrived_.wait(std::chrono::milliseconds(timeoutMs));
    takeArrived();
}

bool Inbox::takeArrived() {
    next_ = count_ = 0;
    for (size_t left = queues_.size(); left > 0 && count_ == 0; --left) {
        rd_kafka_queue_t* queue = queues_[turn_++ % queues_.size()].second.get();
        count_ =
            std::max<ssize_t>(rd_kafka_consume_batch_queue(queue, 0, messages_.data(), messages_.size()), 0);
    }
    return count_ > 0;
}

} // namespace millrace::kafka
