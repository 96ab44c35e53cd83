#pragma once

#include "pipeline/engine/intake/decode_pool.h"

namespace millrace {

/// What a source's thread hands over: a batch, or the reason why there will be no more.
struct Arrival {
    FedBatch batch;
    std::shared_ptr<const Schema> survey; ///< With the first messages.
    std::string failure;
    std::shared_ptr<DecodeJob> job; ///< Set by the sequencer.
};

/// Puts the batches of all sources into one order before they are decoded, and gives them back in that
/// order. It holds few, so a slow stage holds the sources back.
class Sequencer {
public:
    Sequencer(DecodePool& pool, Doorbell& doorbell) : pool_(pool), doorbell_(doorbell) {}

    /// Waits for room, unless `stop` is set.
    void push(Arrival arrival, const std::stop_token& stop);
    /// The next in order, if it is decoded.
    std::optional<Arrival> pop();
    bool empty() const;
    bool holdsMessagesOf(const Feed& feed) const;
    /// Waits for the batches that are being decoded ahead, and frees what they hold on the device.
    void dropDecoded();

private:
    DecodePool& pool_;
    Doorbell& doorbell_;
    mutable std::mutex mutex_;
    std::condition_variable_any hasRoom_;
    std::deque<Arrival> queue_;
};

} // namespace millrace
