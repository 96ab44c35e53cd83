#pragma once

#include "pipeline/kafka/connection.h"
#include "tests/support/pipelines.h"

#include <QProcess>

#include <array>

namespace millrace::test {

/// Three real Kafka nodes on loopback, for a test to break. Their ids are 1 to 3. Every call waits, and
/// throws on failure.
class KafkaCluster {
public:
    static constexpr int nodes = 3;

    /// Whether ./dev has said where Kafka is.
    static bool available();

    KafkaCluster();
    ~KafkaCluster();

    Connection connection() const;
    /// Each entry lists the replicas of a partition, its leader first.
    void createTopic(const std::string& topic, const std::vector<std::vector<int32_t>>& replicas) const;
    /// -1 while there is none.
    int32_t leaderOf(const std::string& topic, int32_t partition) const;

    void kill(int node);
    void restart(int node);
    /// A frozen node keeps its connections open, and answers nothing.
    void setFrozen(int node, bool frozen);

private:
    std::string configuration(int node) const;
    void launch(int node, const QStringList& arguments);
    void awaitStart(int node);

    Folder folder_;
    std::array<int, size_t{2} * nodes> ports_{}; ///< For clients, and then for the controllers.
    std::array<QProcess, nodes> processes_;
};

} // namespace millrace::test
