#include "pipeline/playground/mock_cluster.h"

namespace millrace::playground {
namespace {

void check(rd_kafka_resp_err_t error, const std::string& doing) {
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
        throw std::runtime_error("The playground cannot " + doing + ": " + rd_kafka_err2str(error) + '.');
}

} // namespace

MockCluster::MockCluster(int32_t brokers)
    : host_({}, {RD_KAFKA_PRODUCER}), cluster_(rd_kafka_mock_cluster_new(host_.get(), brokers)) {
    if (!cluster_)
        throw std::runtime_error("The playground cannot listen on a loopback port.");
}

Connection MockCluster::connection() const {
    return {rd_kafka_mock_cluster_bootstraps(get()), {}, true};
}

void MockCluster::createTopic(const std::string& name, int32_t partitions) {
    check(rd_kafka_mock_topic_create(get(), name.c_str(), partitions, 1), "create the topic " + name);
}

void MockCluster::setUp(int32_t broker, bool up) {
    const uint32_t bit = 1U << broker;
    if (((down_ & bit) == 0) == up)
        return;
    check(up ? rd_kafka_mock_broker_set_up(get(), broker) : rd_kafka_mock_broker_set_down(get(), broker),
          (up ? "start broker " : "stop broker ") + std::to_string(broker));
    down_ ^= bit;
}

void MockCluster::setLeader(const std::string& topic, int32_t partition, int32_t broker) {
    check(rd_kafka_mock_partition_set_leader(get(), topic.c_str(), partition, broker), "move a leader");
}

void MockCluster::setCoordinator(const std::string& group, int32_t broker) {
    check(rd_kafka_mock_coordinator_set(get(), "group", group.c_str(), broker), "move a coordinator");
}

} // namespace millrace::playground
