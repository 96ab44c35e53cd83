#include "pipeline/kafka/reader/throttle.h"

namespace millrace::kafka {
namespace {

using namespace std::chrono_literals;

/// A fetch is about this much of a read's time, and a read that fell behind may catch up by as much.
constexpr auto turn = 250ms;
constexpr int64_t leastFetchBytes = 1'000; // librdkafka allows no less.

rd_kafka_resp_err_t onResponse(rd_kafka_t*, int, const char*, int32_t, int16_t request, int16_t, int32_t,
                               size_t bytes, int64_t, rd_kafka_resp_err_t, void* fetched) {
    constexpr int16_t fetchRequest = 1;
    if (request == fetchRequest)
        *static_cast<std::atomic<int64_t>*>(fetched) += static_cast<int64_t>(bytes);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t onNew(rd_kafka_t* client, const rd_kafka_conf_t*, void* fetched, char*, size_t) {
    return rd_kafka_interceptor_add_on_response_received(client, "throttle", onResponse, fetched);
}

} // namespace

std::function<void(rd_kafka_conf_t*)> Throttle::meter() const {
    if (bytesPerSecond_ <= 0)
        return {};
    return [fetched = fetched_](rd_kafka_conf_t* config) {
        rd_kafka_conf_interceptor_add_on_new(config, "throttle", onNew, fetched.get());
    };
}

Connection Throttle::narrowed(Connection connection, bool queuePerPartition) {
    if (connection.bytesPerSecond <= 0)
        return connection;
    const int64_t fetch =
        std::clamp<int64_t>(connection.bytesPerSecond / (1s / turn), leastFetchBytes, 16 << 20);
    const int64_t partition =
        std::clamp<int64_t>(fetch / (queuePerPartition ? 4 : 1), leastFetchBytes, 1 << 20);
    // A broker sends its first batch whole, so larger messages still arrive.
    connection.settings.insert(connection.settings.end(),
                               {{"fetch.max.bytes", std::to_string(fetch)},
                                {"message.max.bytes", std::to_string(leastFetchBytes)},
                                {"max.partition.fetch.bytes", std::to_string(partition)},
                                {"queued.min.messages", "1"}});
    return connection;
}

void Throttle::took(Steady::time_point now) {
    const int64_t fetchedBytes = *fetched_;
    if (bytesPerSecond_ <= 0 || fetchedBytes <= charged_)
        return;
    const std::chrono::duration<double> worth(static_cast<double>(fetchedBytes - charged_) /
                                              static_cast<double>(bytesPerSecond_));
    opensAt_ = std::max(opensAt_, now - turn) + std::chrono::duration_cast<Steady::duration>(worth);
    charged_ = fetchedBytes;
}

void Throttle::idled(Steady::time_point now) {
    // Bytes are counted just before their messages are queued, so only earlier ones are known to be empty.
    if (now - idleAt_ < turn)
        return;
    charged_ = std::max(charged_, idleBytes_);
    idleBytes_ = *fetched_;
    idleAt_ = now;
}

} // namespace millrace::kafka
