// The limit for any reader: librdkafka's batch API, discarding every message.
// Usage: kafka_drain BROKERS TOPIC PARTITIONS MESSAGES
#include "pipeline/kafka/client/handles.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

using namespace millrace::kafka;

int main(int argc, char** argv) {
    constexpr int patienceMillis = 30'000;
    constexpr long batchMessages = 10'000;
    if (argc != 5)
        return 2;
    rd_kafka_conf_t* config = rd_kafka_conf_new();
    rd_kafka_conf_set(config, "bootstrap.servers", argv[1], nullptr, 0);
    rd_kafka_conf_set(config, "fetch.queue.backoff.ms", "10", nullptr, 0);
    rd_kafka_conf_set(config, "fetch.wait.max.ms", "20", nullptr, 0);
    rd_kafka_t* client = rd_kafka_new(RD_KAFKA_CONSUMER, config, nullptr, 0);
    const TopicHandle topic(rd_kafka_topic_new(client, argv[2], nullptr));
    // With the leaders unknown, or an offset to look up, it would first wait half a second.
    const rd_kafka_metadata_t* metadata = nullptr;
    if (rd_kafka_metadata(client, 0, topic.get(), &metadata, patienceMillis) == RD_KAFKA_RESP_ERR_NO_ERROR)
        rd_kafka_metadata_destroy(metadata);
    const Queue queue(rd_kafka_queue_new(client));
    for (int partition = 0; partition < std::strtol(argv[3], nullptr, 10); ++partition)
        rd_kafka_consume_start_queue(topic.get(), partition, 0, queue.get());

    std::vector<rd_kafka_message_t*> batch(batchMessages);
    for (long left = std::strtol(argv[4], nullptr, 10); left > 0;) {
        const ssize_t count = rd_kafka_consume_batch_queue(queue.get(), patienceMillis, batch.data(),
                                                           std::min(left, batchMessages));
        if (count <= 0) {
            std::fprintf(stderr, "The last %ld messages did not come.\n", left);
            std::_Exit(1);
        }
        for (ssize_t index = 0; index < count; ++index) {
            left -= batch[index]->err == RD_KAFKA_RESP_ERR_NO_ERROR ? 1 : 0;
            rd_kafka_message_destroy(batch[index]);
        }
    }
    // Closing down in order is no part of the limit.
    std::_Exit(0);
}
