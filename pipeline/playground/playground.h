#pragma once

#include "pipeline/kafka/connection.h"

#include <cstdint>
#include <memory>

namespace millrace {

namespace playground {
class MockCluster;
}

struct PlaygroundOptions {
    double rate =
        20'000; ///< Messages a second in `sensors`. The other topics have rates of their own. 0 pauses all.
    uint64_t seed = 1;
};

/// A Kafka cluster inside this process: librdkafka's mock with three brokers on loopback, and generators
/// that write to its topics. Its members may be called from any thread.
class Playground {
public:
    struct Topic {
        std::string name;
        std::string description;
    };

    /// Returns within a moment, once the topics have their first messages. Throws if the cluster cannot
    /// start.
    explicit Playground(const PlaygroundOptions& options = {});
    ~Playground();

    Connection connection() const;
    /// For the Lab.
    playground::MockCluster& brokers();

    /// Brought within 0 and `maxRate`.
    void setRate(double messagesASecond);
    double rate() const;
    /// Messages generated so far, in one topic or in all.
    int64_t produced(std::string_view topic = {}) const;

    static std::vector<Topic> topics();
    /// A few sentences for the user on what real Kafka does and this does not.
    static std::string limits();

    static constexpr double maxRate = 2'000'000;

private:
    class Cluster;
    std::unique_ptr<Cluster> cluster_;
};

} // namespace millrace
