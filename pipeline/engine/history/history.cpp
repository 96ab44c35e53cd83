#include "pipeline/engine/history/history.h"

#include "pipeline/formats/decoder.h"

#include <algorithm>

namespace millrace {
namespace {

bool sameSilence(const FedBatch& a, const FedBatch& b) {
    return a.raw->size() == 0 && b.raw->size() == 0 && a.raw->partitions == b.raw->partitions &&
           a.raw->finished == b.raw->finished;
}

} // namespace

void History::enrol(FedBatch& batch) {
    batch.number = enrolled_++;
    batch.place = end_;
}

void History::add(FedBatch batch) {
    end_ += batch.raw->size();
    if (limit_ == 0)
        return close();
    // Of a stretch in which nothing happens, only the first and last moments matter to a replay.
    const auto sameFeed = [&](const FedBatch& other) { return other.feed == batch.feed; };
    const auto last =
        batch.raw->size() == 0 ? std::find_if(batches_.rbegin(), batches_.rend(), sameFeed) : batches_.rend();
    if (last != batches_.rend() && sameSilence(*last, batch)) {
        const auto before = std::find_if(std::next(last), batches_.rend(), sameFeed);
        if (before != batches_.rend() && sameSilence(*before, batch)) {
            count(*last->raw, -1);
            batches_.erase(std::next(last).base());
        }
    }
    count(*batch.raw, 1);
    batches_.push_back(std::move(batch));
    setLimit(limit_);
}

void History::setLimit(size_t bytes) {
    limit_ = bytes;
    for (; bytes_ > limit_ && batches_.size() > 1; batches_.pop_front()) {
        count(*batches_.front().raw, -1);
        complete_ = false;
        spare(std::move(batches_.front()));
    }
    for (; sparedBytes_ > limit_; spared_.pop_front()) {
        sparedBytes_ -= spared_.front().raw->memoryBytes();
        spared_.front().feed->lostBatches = true;
    }
    if (!batches_.empty())
        columns_.dropBefore(batches_.front().number);
}

void History::spare(FedBatch batch) {
    if (!batch.feed->fillsTable) {
        batch.feed->lostBatches = true;
        if (!batch.raw->finished)
            return;
        // A stage that merges sources must still hear that this one has ended.
        batch.coverage = {.skipped = batch.coverage.skipped + batch.raw->size()};
        batch.raw = std::make_shared<const RawBatch>(RawBatch{.topic = batch.raw->topic,
                                                              .bytes = std::string(Decoder::padding, '\0'),
                                                              .partitions = batch.raw->partitions,
                                                              .finished = true,
                                                              .receivedAt = batch.raw->receivedAt});
    }
    sparedBytes_ += batch.raw->memoryBytes();
    spared_.push_back(std::move(batch));
}

std::deque<FedBatch> History::all() const {
    std::deque<FedBatch> both = spared_;
    both.insert(both.end(), batches_.begin(), batches_.end());
    return both;
}

void History::close() {
    batches_.clear();
    spared_.clear();
    columns_.setLimit(0);
    limit_ = bytes_ = sparedBytes_ = 0;
    messages_ = 0;
    complete_ = false;
}

int64_t History::endOfBatchAfter(int64_t place) const {
    const auto endOf = [](const FedBatch& batch) { return batch.place + batch.raw->size(); };
    const auto next = std::ranges::upper_bound(batches_, place, {}, endOf);
    return next == batches_.end() ? end_ : endOf(*next);
}

void History::forget(const Feed& feed) {
    for (const FedBatch& batch : batches_)
        if (batch.feed.get() == &feed)
            count(*batch.raw, -1);
    std::erase_if(batches_, [&](const FedBatch& batch) { return batch.feed.get() == &feed; });
    std::erase_if(spared_, [&](const FedBatch& batch) {
        sparedBytes_ -= batch.feed.get() == &feed ? batch.raw->memoryBytes() : 0;
        return batch.feed.get() == &feed;
    });
    columns_.dropBefore(batches_.empty() ? enrolled_ : batches_.front().number);
}

void History::count(const RawBatch& batch, int sign) {
    messages_ += int64_t{sign} * batch.size();
    bytes_ = sign > 0 ? bytes_ + batch.memoryBytes() : bytes_ - batch.memoryBytes();
}

} // namespace millrace
