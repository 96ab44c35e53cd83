#include "pipeline/engine/history/playback.h"

namespace millrace {

std::shared_ptr<DecodeJob> Playback::pop() {
    for (; !waiting_.empty() && decoding_.size() < pool_.depth(); waiting_.pop_front()) {
        FedBatch& batch = waiting_.front();
        decoding_.push_back(columns_.find(batch) != nullptr ? undecodedJob(std::move(batch))
                                                            : pool_.submit(std::move(batch)));
    }
    if (decoding_.empty() || !decoding_.front()->done)
        return nullptr;
    auto job = std::move(decoding_.front());
    decoding_.pop_front();
    return job;
}

void Playback::clear() {
    waiting_.clear();
    decoding_.clear();
}

} // namespace millrace
