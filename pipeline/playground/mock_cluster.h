#pragma once

#include "pipeline/kafka/client/client.h"

#include <librdkafka/rdkafka_mock.h>

#include <atomic>

namespace millrace::playground {

/// librdkafka's mock brokers, which listen on free loopback ports and are numbered from 1.
/// Give them few commands: one that follows another at once can wait a second for their thread to wake.
class MockCluster {
public:
    explicit MockCluster(int32_t brokers);

    rd_kafka_mock_cluster_t* get() const { return cluster_.get(); }
    Connection connection() const;
    /// The brokers lead its partitions in turn.
    void createTopic(const std::string& name, int32_t partitions);
    /// A broker that is down closes its connections and refuses new ones. Nothing takes over what it leads.
    void setUp(int32_t broker, bool up);
    bool allUp() const { return down_ == 0; }
    void setLeader(const std::string& topic, int32_t partition, int32_t broker);
    void setCoordinator(const std::string& group, int32_t broker);

private:
    kafka::Client host_;
    kafka::Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster_;
    std::atomic<uint32_t> down_ = 0; ///< A bit for each broker.
};

} // namespace millrace::playground
