#include "pipeline/playground/lab/group_member.h"

#include "pipeline/kafka/client/waiting.h"

#include <nlohmann/json.hpp>

namespace millrace::playground {
namespace {

using namespace std::chrono_literals;
using kafka::Steady;
using Phase = LabState::Consumer::Phase;
using PartitionList = kafka::Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// The mock's rebalance lasts a second less than the session, and it holds an empty fetch for all of its
/// wait.
kafka::Client::Options memberOptions(const std::string& group) {
    return {RD_KAFKA_CONSUMER,
            {{"group.id", group},
             {"auto.offset.reset", "earliest"},
             {"auto.commit.interval.ms", "250"},
             {"session.timeout.ms", "3000"},
             {"heartbeat.interval.ms", "300"},
             {"partition.assignment.strategy", "range"},
             {"fetch.wait.max.ms", "100"},
             {"reconnect.backoff.max.ms", "500"},
             {"topic.metadata.refresh.interval.ms", "1000"},
             {"metadata.max.age.ms", "900000"}},
            RD_KAFKA_EVENT_REBALANCE};
}

} // namespace

void commitPositions(const Connection& connection, const GroupLedger& ledger) {
    const kafka::Client client(connection, memberOptions(ledger.group));
    const PartitionList list(rd_kafka_topic_partition_list_new(labPartitions));
    for (int32_t partition = 0; partition < labPartitions; ++partition)
        rd_kafka_topic_partition_list_add(list.get(), labTopic, partition)->offset =
            ledger.positions.at(partition);
    if (const rd_kafka_resp_err_t error = rd_kafka_commit(client.get(), list.get(), 0))
        throw std::runtime_error(std::string("The playground cannot start a group: ") +
                                 rd_kafka_err2str(error) + '.');
}

GroupMember::GroupMember(const Connection& connection, std::shared_ptr<GroupLedger> ledger, int32_t number)
    : ledger_(std::move(ledger)), state_{number},
      client_(std::in_place, connection, memberOptions(ledger_->group)),
      thread_([this](const std::stop_token& stop) {
          run(stop);
          client_.reset();
          left_ = true;
      }) {}

void GroupMember::leave() {
    thread_.request_stop();
}

LabState::Consumer GroupMember::state() const {
    const std::scoped_lock lock(ledger_->mutex);
    return thread_.get_stop_token().stop_requested()
               ? LabState::Consumer{state_.number, Phase::Leaving, {}, state_.handled}
               : state_;
}

void GroupMember::run(const std::stop_token& stop) {
    rd_kafka_t* consumer = client_->get();
    rd_kafka_poll_set_consumer(consumer);
    const PartitionList topics(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(topics.get(), labTopic, RD_KAFKA_PARTITION_UA);
    rd_kafka_subscribe(consumer, topics.get());
    const kafka::Queue queue(rd_kafka_queue_get_consumer(consumer));
    // A late start is made up for, within reason, so that its speed holds on a busy machine.
    for (auto due = Steady::now(); kafka::sleepUntil(due, stop); due = std::max(due, Steady::now() - 100ms)) {
        const kafka::Event event(rd_kafka_queue_poll(queue.get(), 50));
        if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE)
            rebalance(event.get());
        if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_FETCH)
            continue;
        if (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get());
            message != nullptr && message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
            handle(*message);
            due += std::chrono::duration_cast<Steady::duration>(1s / ledger_->speed.load());
        }
    }
    rd_kafka_consumer_close(consumer);
}

void GroupMember::rebalance(rd_kafka_event_t* event) {
    const bool assigned = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    const rd_kafka_topic_partition_list_t* list =
        assigned ? rd_kafka_event_topic_partition_list(event) : nullptr;
    rd_kafka_assign(client_->get(), list);
    const std::scoped_lock lock(ledger_->mutex);
    state_.phase = assigned ? Phase::Assigned : Phase::Joining;
    state_.partitions.clear();
    for (int index = 0; list != nullptr && index < list->cnt; ++index)
        state_.partitions.push_back(list->elems[index].partition);
}

void GroupMember::handle(const rd_kafka_message_t& message) {
    const bool whole =
        nlohmann::json::accept(std::string_view(static_cast<const char*>(message.payload), message.len));
    const std::scoped_lock lock(ledger_->mutex);
    int64_t& position = ledger_->positions.at(message.partition);
    ++state_.handled;
    ++ledger_->totals.handled;
    ledger_->totals.readTwice += message.offset < position ? 1 : 0;
    ledger_->totals.broken += !whole && message.offset >= position ? 1 : 0;
    ledger_->totals.missed += std::max<int64_t>(0, message.offset - position);
    position = std::max(position, message.offset + 1);
}

} // namespace millrace::playground
