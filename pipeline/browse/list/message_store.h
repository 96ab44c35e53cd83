#pragma once

#include "pipeline/browse/list/sorted_messages.h"
#include "pipeline/browse/query/matcher.h"

#include <map>
#include <unordered_map>

namespace millrace::browse {

/// The messages that a browser holds, within a memory limit, and those among them that a query picks.
class MessageStore {
public:
    explicit MessageStore(size_t memoryLimit) : memoryLimit_(memoryLimit) {}

    /// `batch` is a placedCopy(). It shows after the next settle(), and after matchNext() while narrowed.
    void add(const std::shared_ptr<const RawBatch>& batch);
    /// Null shows all.
    void narrow(std::unique_ptr<Matcher> matcher);
    /// Runs the query on the latest batch that it has not seen. False if there is none.
    bool matchNext();
    /// Sorts in what is new, and drops the oldest messages if memory is short.
    void settle();

    const std::shared_ptr<const SortedMessages>& shown() const { return matcher_ ? matches_ : all_; }
    const Matcher* matcher() const { return matcher_.get(); }
    /// The query has not yet seen all that was held when it was set.
    bool narrowing() const { return !unmatched_.empty() && unmatched_.front() < narrowedAt_; }
    bool overLimit() const { return memory_ > memoryLimit_; }
    int64_t held() const { return all_->size(); }
    int64_t dropped() const { return dropped_; }

    /// What a batch counts for against the limit.
    static size_t costOf(const RawBatch& batch);

private:
    struct Held {
        std::shared_ptr<const RawBatch> batch;
        int32_t alive = 0; ///< Its messages that have not been dropped.
    };

    bool isDropped(const Entry& entry) const { return floor_ && !Older()(*floor_, entry); }
    void hold(uint64_t id, Held held);
    void release(uint64_t id);
    void dropOldest(int64_t count);
    /// Frees the batches that have no message left, and replaces those that have few by smaller copies.
    void shrink(const std::vector<uint64_t>& ids);

    size_t memoryLimit_;
    size_t memory_ = 0;
    std::map<uint64_t, Held> batches_; ///< By the order of their arrival.
    std::unordered_map<const RawBatch*, uint64_t> ids_;
    uint64_t nextId_ = 0;
    std::shared_ptr<const SortedMessages> all_ = std::make_shared<SortedMessages>();
    std::vector<Entry> newEntries_;
    int64_t dropped_ = 0;
    /// The newest that was dropped. Older ones that come later are dropped too, so that the list has no
    /// holes.
    std::optional<Entry> floor_;

    std::unique_ptr<Matcher> matcher_;
    std::shared_ptr<const SortedMessages> matches_;
    std::vector<Entry> newMatches_;
    std::vector<uint64_t> unmatched_; ///< In rising order.
    uint64_t narrowedAt_ = 0;
};

} // namespace millrace::browse
