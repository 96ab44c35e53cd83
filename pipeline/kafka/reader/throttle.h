#pragma once

#include "pipeline/kafka/client/handles.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/kafka/connection.h"

#include <atomic>
#include <functional>

namespace millrace::kafka {

/// Holds a read to a number of bytes a second. librdkafka fetches whenever its queue is empty, so the read
/// leaves the queue alone until the time has passed that the bytes fetched so far are worth.
class Throttle {
public:
    /// 0 sets no cap.
    explicit Throttle(int64_t bytesPerSecond) : bytesPerSecond_(bytesPerSecond) {}

    /// The connection with fetches and prefetch made small enough for its cap, whatever its settings say.
    /// `queuePerPartition` is for a read that prefetches for each partition apart.
    static Connection narrowed(Connection connection, bool queuePerPartition);

    /// For Client::Options::configure: counts what that client fetches, as it comes off the wire.
    std::function<void(rd_kafka_conf_t*)> meter() const;
    void count(int64_t bytes) { *fetched_ += bytes; }

    /// When more may be taken from the queue.
    Steady::time_point opensAt() const { return opensAt_; }
    /// Messages were taken from the queue.
    void took(Steady::time_point now);
    /// There was nothing to take. The empty answers of a quiet topic must not add up to a debt.
    void idled(Steady::time_point now);

private:
    int64_t bytesPerSecond_;
    std::shared_ptr<std::atomic<int64_t>> fetched_ = std::make_shared<std::atomic<int64_t>>(0);
    int64_t charged_ = 0;
    Steady::time_point opensAt_;
    int64_t idleBytes_ = 0; ///< What had been fetched at `idleAt_`.
    Steady::time_point idleAt_;
};

} // namespace millrace::kafka
