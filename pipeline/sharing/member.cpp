#include "pipeline/sharing/member.h"

#include "pipeline/kafka/client/admin_calls.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/sharing/marks.h"

#include <fmt/format.h>

namespace millrace::sharing {
namespace {

using namespace std::chrono_literals;
using PartitionList = kafka::Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

std::span<const rd_kafka_topic_partition_t> entriesOf(const rd_kafka_topic_partition_list_t* list) {
    return list == nullptr ? std::span<const rd_kafka_topic_partition_t>()
                           : std::span(list->elems, static_cast<size_t>(list->cnt));
}

kafka::Client::Options optionsFor(const std::string& group) {
    return {.defaults = {{"group.id", group},
                         {"enable.auto.commit", "false"},
                         {"partition.assignment.strategy", "roundrobin"},
                         {"session.timeout.ms", "10000"},
                         {"heartbeat.interval.ms", "500"},
                         // This is how it learns of added partitions.
                         {"topic.metadata.refresh.interval.ms", "5000"}},
            .events = RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_OFFSET_COMMIT | RD_KAFKA_EVENT_ERROR};
}

} // namespace

Member::Member(const Connection& connection, std::string group, std::string topic)
    : group_(std::move(group)), topic_(std::move(topic)), client_(connection, optionsFor(group_)) {
    rd_kafka_poll_set_consumer(client_.get());
    events_.reset(rd_kafka_queue_get_consumer(client_.get()));
    const PartitionList topics(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
    if (const auto error = rd_kafka_subscribe(client_.get(), topics.get()))
        throw std::runtime_error(
            fmt::format("Cannot join the group {}: {}.", group_, rd_kafka_err2str(error)));
}

Member::~Member() {
    rd_kafka_t* handle = client_.get();
    if (recalled_)
        giveBack();
    rd_kafka_error_destroy(rd_kafka_consumer_close_queue(handle, events_.get()));
    const auto deadline = kafka::Steady::now() + 300ms;
    while (rd_kafka_consumer_closed(handle) == 0 && kafka::Steady::now() < deadline)
        if (const kafka::Event event{rd_kafka_queue_poll(events_.get(), 10)};
            rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE)
            rd_kafka_assign(handle, nullptr);
}

void Member::poll(std::chrono::milliseconds wait) {
    int timeout = static_cast<int>(wait.count());
    while (const kafka::Event event{rd_kafka_queue_poll(events_.get(), std::exchange(timeout, 0))})
        take(event.get());
}

void Member::take(rd_kafka_event_t* event) {
    const rd_kafka_resp_err_t error = rd_kafka_event_error(event);
    throwIfFinal(error);
    if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_OFFSET_COMMIT) {
        --unanswered_;
        commitFailure_ = error != RD_KAFKA_RESP_ERR_NO_ERROR ? rd_kafka_err2str(error) : "";
        for (const auto& entry : entriesOf(rd_kafka_event_topic_partition_list(event))) {
            throwIfFinal(entry.err);
            commitFailure_ =
                entry.err != RD_KAFKA_RESP_ERR_NO_ERROR ? rd_kafka_err2str(entry.err) : commitFailure_;
        }
    } else if (error == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        share_.emplace();
        for (const auto& entry : entriesOf(rd_kafka_event_topic_partition_list(event)))
            share_->push_back(entry.partition);
        // librdkafka would fetch from the partitions that it is given.
        rd_kafka_assign(client_.get(), PartitionList(rd_kafka_topic_partition_list_new(0)).get());
    } else if (error == RD_KAFKA_RESP_ERR__REVOKE_PARTITIONS) {
        recalled_ = true;
    }
}

void Member::throwIfFinal(rd_kafka_resp_err_t error) const {
    switch (error) {
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
        throw std::runtime_error(fmt::format(
            "The group {} has members that are not Millrace's workers. Choose another id.", group_));
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_GROUP_MAX_SIZE_REACHED:
    case RD_KAFKA_RESP_ERR_OFFSET_METADATA_TOO_LARGE:
    case RD_KAFKA_RESP_ERR__FATAL:
        throw std::runtime_error(
            fmt::format("Cannot work in the group {}: {}.", group_, rd_kafka_err2str(error)));
    default: break;
    }
}

void Member::giveBack() {
    share_.reset();
    recalled_ = false;
    rd_kafka_assign(client_.get(), nullptr);
}

std::optional<Marks> Member::committed(const std::stop_token& stop) {
    const kafka::Handle<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy>
        question(rd_kafka_ListConsumerGroupOffsets_new(group_.c_str(), nullptr));
    std::optional<Marks> marks;
    rd_kafka_resp_err_t failure{};
    const auto answered = [&](rd_kafka_resp_err_t error, rd_kafka_event_t* answer) {
        if (failure = error; error != RD_KAFKA_RESP_ERR_NO_ERROR)
            return;
        size_t count = 0;
        const auto* const* groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
            rd_kafka_event_ListConsumerGroupOffsets_result(answer), &count);
        if (count == 0)
            return;
        failure = rd_kafka_error_code(rd_kafka_group_result_error(groups[0]));
        marks.emplace();
        for (const auto& entry : entriesOf(rd_kafka_group_result_partitions(groups[0]))) {
            failure = entry.err != RD_KAFKA_RESP_ERR_NO_ERROR ? entry.err : failure;
            if (entry.topic == topic_ && entry.offset >= 0)
                (*marks)[entry.partition] =
                    fromCommit(entry.offset, {static_cast<const char*>(entry.metadata), entry.metadata_size});
        }
    };
    kafka::AdminCalls calls(client_);
    auto* asked = question.get();
    rd_kafka_ListConsumerGroupOffsets(client_.get(), &asked, 1,
                                      calls.expect(RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS, answered),
                                      calls.queue());
    calls.await(stop);
    throwIfFinal(failure);
    return failure == RD_KAFKA_RESP_ERR_NO_ERROR ? marks : std::nullopt;
}

void Member::commit(const Marks& marks) {
    const PartitionList offsets(rd_kafka_topic_partition_list_new(static_cast<int>(marks.size())));
    for (const auto& [partition, mark] : marks) {
        auto* entry = rd_kafka_topic_partition_list_add(offsets.get(), topic_.c_str(), partition);
        entry->offset = mark.offset;
        // The list frees it.
        const std::string metadata = toMetadata(mark);
        entry->metadata = rd_kafka_mem_calloc(client_.get(), metadata.size() + 1, 1);
        entry->metadata_size = metadata.copy(static_cast<char*>(entry->metadata), metadata.size());
    }
    const auto error = rd_kafka_commit_queue(client_.get(), offsets.get(), events_.get(), nullptr, nullptr);
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR)
        ++unanswered_;
    else
        commitFailure_ = rd_kafka_err2str(error);
}

} // namespace millrace::sharing
