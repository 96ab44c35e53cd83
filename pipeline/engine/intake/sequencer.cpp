#include "pipeline/engine/intake/sequencer.h"

#include <algorithm>

namespace millrace {

void Sequencer::push(Arrival arrival, const std::stop_token& stop) {
    {
        std::unique_lock lock(mutex_);
        hasRoom_.wait(lock, stop, [this] { return queue_.size() < pool_.depth(); });
        arrival.job = pool_.submit(arrival.batch);
        queue_.push_back(std::move(arrival));
        if (!queue_.back().job->done)
            return;
    }
    doorbell_.ring();
}

std::optional<Arrival> Sequencer::pop() {
    const std::scoped_lock lock(mutex_);
    if (queue_.empty() || !queue_.front().job->done)
        return std::nullopt;
    Arrival next = std::move(queue_.front());
    queue_.pop_front();
    hasRoom_.notify_one();
    return next;
}

void Sequencer::dropDecoded() {
    const std::scoped_lock lock(mutex_);
    for (const Arrival& arrival : queue_) {
        arrival.job->done.wait(false);
        arrival.job->plan = nullptr;
        arrival.job->result = {};
        arrival.job->queued.reset();
    }
}

bool Sequencer::holdsMessagesOf(const Feed& feed) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(queue_, [&](const Arrival& arrival) {
        return arrival.batch.feed.get() == &feed && arrival.batch.raw && arrival.batch.raw->size() > 0;
    });
}

bool Sequencer::empty() const {
    const std::scoped_lock lock(mutex_);
    return queue_.empty();
}

} // namespace millrace
