#pragma once

#include "pipeline/engine/doorbell.h"
#include "pipeline/engine/intake/feed.h"
#include "pipeline/formats/decoder.h"

#include <deque>
#include <thread>

namespace millrace {

struct DecodeJob {
    FedBatch batch;
    std::shared_ptr<Device> device;
    std::shared_ptr<const DecodePlan> plan; ///< Null if nothing was decoded.
    Decoded result;
    std::shared_ptr<QueuedDecode> queued; ///< In place of `result`, for the engine to finish.
    int64_t decodedAt = 0;                ///< By steadyMicros().
    std::atomic<bool> done = false;
};

/// A job that is done, and leaves decoding to the engine.
std::shared_ptr<DecodeJob> undecodedJob(FedBatch batch);

/// Decodes batches on all cores, ahead of the engine. A result is a guess: if the plan has changed by the
/// time that its turn comes, or decoding failed, the engine decodes the batch again.
class DecodePool {
public:
    /// Rings as each job is done.
    DecodePool(std::shared_ptr<Device> device, Doorbell& doorbell);

    /// Where later jobs decode to. With none they are left to the engine, and take no device memory early.
    void setDevice(std::shared_ptr<Device> device) { device_ = std::move(device); }

    size_t threads() const { return threads_.size(); }
    /// How many jobs keep the threads busy.
    size_t depth() const { return 2 * threads_.size() + 2; }
    /// Thread-safe. Jobs start in order, and one that nobody holds any more is skipped.
    std::shared_ptr<DecodeJob> submit(FedBatch batch);

private:
    void work(const std::stop_token& stop);

    std::atomic<std::shared_ptr<Device>> device_;
    Doorbell& doorbell_;
    std::mutex mutex_;
    std::condition_variable_any queued_;
    std::deque<std::weak_ptr<DecodeJob>> queue_;
    std::vector<std::jthread> threads_;
};

} // namespace millrace
