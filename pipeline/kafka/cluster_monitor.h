#pragma once

#include "pipeline/kafka/cluster_snapshot.h"
#include "pipeline/kafka/connection.h"

#include <chrono>
#include <memory>
#include <thread>

namespace millrace {

/// Looks at a cluster again and again on a thread of its own, and keeps trying after a failure.
/// No member waits for the network; the destructor takes a fraction of a second at most.
class ClusterMonitor {
public:
    explicit ClusterMonitor(Connection connection,
                            std::chrono::milliseconds interval = std::chrono::seconds(2));
    ~ClusterMonitor();

    /// Never null. The pointer changes whenever there is news.
    std::shared_ptr<const ClusterSnapshot> snapshot() const;
    /// From now on only these topics' leaders, offsets and rates are kept fresh, starting at once. The others
    /// keep their last offsets and lose their rates, and the list of topics is renewed less often. Until the
    /// first call every topic is watched, so call it, even with none, right after construction.
    void watch(std::vector<std::string> topics);

private:
    class Watcher;
    std::unique_ptr<Watcher> watcher_;
    std::jthread thread_;
};

/// One look at every topic, or only at `topic`. It blocks, and throws an exception that names the cause if
/// the cluster or that topic is not there.
ClusterSnapshot listCluster(const Connection& connection, const std::string& topic = {});

} // namespace millrace
