#include "pipeline/kafka/reader/fetcher.h"

#include "pipeline/kafka/topic_read.h"

#include <fmt/format.h>

namespace millrace::kafka {
namespace {

/// librdkafka retries a failed fetch twice a second for ever.
constexpr int mostErrorsInARow = 20;

std::optional<std::string_view> bytesOf(const void* data, size_t size) {
    if (data == nullptr)
        return std::nullopt;
    return std::string_view(static_cast<const char*>(data), size);
}

} // namespace

int64_t timeOf(const rd_kafka_message_t& message) {
    const int64_t millis = rd_kafka_message_timestamp(&message, nullptr);
    return millis < 0 || millis >= never / 1000 ? noTime : millis * 1000;
}

void appendRecord(RawBatch& batch, const rd_kafka_message_t& message) {
    batch.add(message.partition, message.offset, timeOf(message), bytesOf(message.key, message.key_len),
              bytesOf(message.payload, message.len));
    rd_kafka_headers_t* headers = nullptr;
    if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return;
    const char* name = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    for (size_t i = 0;
         rd_kafka_header_get_all(headers, i, &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR; ++i)
        batch.addHeader({name, bytesOf(value, size)});
}

Settings Fetcher::settings(Order order, bool bounded, bool playground) {
    return {
        {"enable.partition.eof", "true"},
        {"enable.auto.commit", "false"},
        {"enable.auto.offset.store", "false"},
        {"auto.offset.reset", "error"}, // Any other choice jumps without a word.
        // These limits hold for each inbox.
        {"queued.min.messages", order == ByTime ? "20000" : "100000"},
        {"queued.max.messages.kbytes", order == ByTime ? "2048" : "32768"},
        {"fetch.max.bytes", "16777216"},
        {"fetch.queue.backoff.ms", order == ByTime ? "4" : "10"},
        // A partition's end is known only after an empty fetch, and the mock holds one for all of this time.
        {"fetch.wait.max.ms", bounded || playground ? "20" : "100"},
    };
}

Fetcher::Fetcher(Client& client, const std::string& topic, Order order, std::stop_token stop,
                 Throttle* throttle)
    : name_(topic), order_(order), stop_(std::move(stop)), throttle_(throttle) {
    share(client);
    if (order == AsFetched)
        inboxes_.emplace_back();
}

void Fetcher::share(Client& client) {
    consumers_.push_back({client.get(), client.topic(name_)});
}

Fetcher::~Fetcher() {
    for (int32_t partition = 0; partition < std::ssize(cursors_); ++partition)
        if (cursors_[partition].started && !cursors_[partition].finished)
            rd_kafka_consume_stop(consumerOf(partition).topic.get(), partition);
}

void Fetcher::start(int32_t partition, const Stretch& stretch) {
    if (partition >= std::ssize(cursors_))
        cursors_.resize(partition + 1);
    Cursor& cursor = cursors_[partition];
    cursor = {stretch, std::min(stretch.from, stretch.stop), true, stretch.from >= stretch.stop};
    if (cursor.finished)
        return;
    if (order_ == ByTime) {
        inboxes_.emplace_back();
        headless_.push_back(partition);
    }
    cursor.inbox = &inboxes_.back();
    ++unfinished_;
    consume(partition, stretch.from);
}

void Fetcher::stopAt(int32_t partition, int64_t offset) {
    Cursor& cursor = cursors_.at(partition);
    if (cursor.finished)
        return;
    cursor.stretch.stop = std::max(offset, cursor.position);
    moveTo(partition, cursor.position);
}

void Fetcher::consume(int32_t partition, int64_t offset) {
    const auto& [client, topic] = consumerOf(partition);
    if (rd_kafka_consume_start_queue(topic.get(), partition, offset,
                                     cursors_[partition].inbox->queueOf(client)) != 0)
        throw std::runtime_error(fmt::format("Cannot read partition {} of {}: {}.", partition, name_,
                                             rd_kafka_err2str(rd_kafka_last_error())));
}

const Fetcher::Cursor& Fetcher::cursor(int32_t partition) const {
    static constexpr Cursor unstarted;
    return partition < std::ssize(cursors_) ? cursors_[partition] : unstarted;
}

void Fetcher::allow(Steady::duration wait) {
    deadline_ = Steady::now() + wait;
    timeIsUp_ = false;
}

void Fetcher::refill(Inbox& inbox) {
    if (throttle_ != nullptr && Steady::now() < throttle_->opensAt()) {
        sleepUntil(std::min(deadline_, throttle_->opensAt()), stop_);
        return;
    }
    inbox.refill(sliceUntil(deadline_));
    if (throttle_ == nullptr)
        return;
    if (!inbox.empty())
        throttle_->took(Steady::now());
    else if (order_ == AsFetched)
        throttle_->idled(Steady::now());
}

template <class Done>
bool Fetcher::advance(Inbox& inbox, Done done) {
    while (!done()) {
        if (!inbox.empty()) {
            if (wanted(inbox.front()))
                return true;
            inbox.pop();
        } else if (timeIsUp_ || stop_.stop_requested()) {
            break;
        } else {
            refill(inbox);
            timeIsUp_ = Steady::now() >= deadline_;
        }
    }
    return false;
}

const rd_kafka_message_t* Fetcher::next() {
    if (handedOut_ != nullptr)
        std::exchange(handedOut_, nullptr)->pop();
    if (order_ == ByTime)
        return nextByTime();
    Inbox& inbox = inboxes_.front();
    return advance(inbox, [this] { return finished(); }) ? handOut(inbox) : nullptr;
}

const rd_kafka_message_t* Fetcher::nextByTime() {
    // Records come in runs, so the partition that gave the last is often still the oldest.
    if (headless_.size() == 1) {
        const int32_t partition = headless_.back();
        const Cursor& cursor = cursors_[partition];
        if (advance(*cursor.inbox, [&] { return cursor.finished; }) &&
            (heads_.empty() || Head(timeOf(cursor.inbox->front()), partition) < heads_.top()))
            return handOut(*cursor.inbox);
    }
    for (;;) {
        // Nothing may be handed out while a partition could still bring an older record.
        for (; !headless_.empty(); headless_.pop_back()) {
            const Cursor& cursor = cursors_[headless_.back()];
            if (advance(*cursor.inbox, [&] { return cursor.finished; }))
                heads_.emplace(timeOf(cursor.inbox->front()), headless_.back());
            else if (!cursor.finished)
                return nullptr;
        }
        if (heads_.empty())
            return nullptr;
        const int32_t partition = heads_.top().second;
        heads_.pop();
        headless_.push_back(partition);
        // stopAt() may have ended the stretch since this record came to the front.
        if (Inbox& inbox = *cursors_[partition].inbox; wanted(inbox.front()))
            return handOut(inbox);
    }
}

const rd_kafka_message_t* Fetcher::handOut(Inbox& inbox) {
    const rd_kafka_message_t& message = inbox.front();
    handedOut_ = &inbox;
    moveTo(message.partition, message.offset + 1);
    return &message;
}

bool Fetcher::wanted(const rd_kafka_message_t& message) {
    if (message.partition < 0 || message.partition >= std::ssize(cursors_))
        return false;
    Cursor& cursor = cursors_[message.partition];
    if (cursor.finished)
        return false;
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) [[unlikely]] {
        onEvent(message, cursor);
        return false;
    }
    cursor.errorsInARow = 0;
    if (cursor.resuming) [[unlikely]]
        resume(message.partition, message.offset);

    Stretch& stretch = cursor.stretch;
    bool early = message.offset < stretch.firstOffset;
    if (stretch.firstTime != noTime || stretch.stopTime != never) {
        const int64_t time = timeOf(message);
        early = early || (time != noTime && time < stretch.firstTime);
        if (time >= stretch.stopTime)
            stretch.stop = std::min(stretch.stop, message.offset);
    }
    if (!early && message.offset < stretch.stop)
        return true;
    moveTo(message.partition, message.offset + 1);
    return false;
}

void Fetcher::onEvent(const rd_kafka_message_t& event, Cursor& cursor) {
    switch (event.err) {
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
        // Transaction markers and compaction leave offsets before the end that bring no record.
        cursor.errorsInARow = 0;
        if (cursor.resuming)
            resume(event.partition, event.offset);
        moveTo(event.partition, std::max(cursor.position, event.offset));
        return;
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    case RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE:
        cursor.resuming = true;
        rd_kafka_consume_stop(consumerOf(event.partition).topic.get(), event.partition);
        consume(event.partition, RD_KAFKA_OFFSET_BEGINNING);
        return;
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART: return; // The topic's watch tells what became of it.
    default: break;
    }
    std::string problem = fmt::format("Cannot read partition {} of {} at offset {}: {}", event.partition,
                                      name_, cursor.position, rd_kafka_message_errstr(&event));
    // librdkafka's own errors are about data that it cannot decode and would pass over.
    if (event.err < RD_KAFKA_RESP_ERR__END || event.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
        ++cursor.errorsInARow == mostErrorsInARow)
        throw std::runtime_error(problem);
    if (cursor.errorsInARow == 1)
        notices_.push_back(std::move(problem) + ". Trying again.");
}

void Fetcher::resume(int32_t partition, int64_t firstRemaining) {
    Cursor& cursor = cursors_[partition];
    if (firstRemaining < cursor.position)
        throw TopicGone(
            fmt::format("Partition {} of {} no longer reaches offset {}: the topic was re-created or cut "
                        "short while it was being read. Restart to read what it holds now.",
                        partition, name_, cursor.position));
    missed_ += std::min(firstRemaining, cursor.stretch.stop) - cursor.position;
    cursor.position = std::min(firstRemaining, cursor.stretch.stop);
    cursor.resuming = false;
}

void Fetcher::moveTo(int32_t partition, int64_t position) {
    Cursor& cursor = cursors_[partition];
    cursor.position = std::min(position, cursor.stretch.stop);
    if (position < cursor.stretch.stop)
        return;
    cursor.finished = true;
    --unfinished_;
    rd_kafka_consume_stop(consumerOf(partition).topic.get(), partition);
}

} // namespace millrace::kafka
