#include "pipeline/playground/lab/order_producer.h"

#include "pipeline/kafka/client/waiting.h"

#include <fmt/format.h>

namespace millrace::playground {
namespace {

constexpr int32_t customers = 48;

} // namespace

OrderProducer::OrderProducer(const Connection& connection)
    : client_(connection, {RD_KAFKA_PRODUCER,
                           {{"enable.idempotence", "true"},
                            {"message.timeout.ms", "0"},
                            {"queue.buffering.max.messages", "20000"},
                            {"reconnect.backoff.max.ms", "500"},
                            {"topic.metadata.refresh.interval.ms", "1000"},
                            {"metadata.max.age.ms", "900000"}},
                           RD_KAFKA_EVENT_DR}),
      topic_(client_.topic(labTopic)), answers_(rd_kafka_queue_get_main(client_.get())) {}

OrderProducer::~OrderProducer() {
    rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    while (kafka::Event(rd_kafka_queue_poll(answers_.get(), 0))) {
    }
}

void OrderProducer::send(LabState& state, int32_t count) {
    const LabSettings& settings = state.settings;
    const int64_t nowMillis = kafka::wallMicros() / 1'000;
    for (int32_t i = 0; i < count; ++i) {
        const int32_t customer = random_.between(0, 1) < settings.skew ? 1 : 1 + random_.below(customers);
        const double delay = random_.below(3) == 0 ? random_.between(0, settings.disorder) : 0;
        ++orders_;
        write(state, settings.keyByOrder ? std::to_string(orders_) : fmt::format("c{}", customer),
              fmt::format(R"({{"ts":{},"order":{},"customer":"c{}","eur":{}}})",
                          nowMillis - static_cast<int64_t>(delay * 1'000), orders_, customer,
                          5 + random_.below(95)));
    }
}

void OrderProducer::sendBroken(LabState& state) {
    write(state, "c1", fmt::format(R"({{"ts":{},"ord)", kafka::wallMicros() / 1'000));
}

void OrderProducer::write(LabState& state, const std::string& key, const std::string& value) {
    // As Java's producer chooses.
    const int32_t partition = rd_kafka_msg_partitioner_murmur2(topic_.get(), key.data(), key.size(),
                                                               labPartitions, nullptr, nullptr);
    const bool taken =
        rd_kafka_produce(topic_.get(), partition, RD_KAFKA_MSG_F_COPY, const_cast<char*>(value.data()),
                         value.size(), key.data(), key.size(), nullptr) == 0;
    ++(taken ? state.partitions.at(partition).waiting : state.refused);
}

void OrderProducer::takeAnswers(LabState& state) {
    while (const kafka::Event event{rd_kafka_queue_poll(answers_.get(), 0)}) {
        if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR)
            continue;
        while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get())) {
            LabState::Partition& partition = state.partitions.at(message->partition);
            --partition.waiting;
            ++(message->err == RD_KAFKA_RESP_ERR_NO_ERROR ? state.confirmed : state.refused);
            if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR)
                partition.end = std::max(partition.end, message->offset + 1);
        }
    }
}

void OrderProducer::askBegin(LabState& state, int32_t partition) {
    constexpr int patienceMillis = 50;
    int64_t begin = 0;
    int64_t end = 0;
    if (rd_kafka_query_watermark_offsets(client_.get(), labTopic, partition, &begin, &end, patienceMillis) ==
        RD_KAFKA_RESP_ERR_NO_ERROR)
        state.partitions.at(partition).begin = begin;
}

} // namespace millrace::playground
