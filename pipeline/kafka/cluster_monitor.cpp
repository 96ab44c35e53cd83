#include "pipeline/kafka/cluster_monitor.h"

#include "pipeline/kafka/client/cluster_survey.h"
#include "pipeline/kafka/security/key_store.h"

namespace millrace {

using namespace std::chrono_literals;
using kafka::Steady;

class ClusterMonitor::Watcher {
public:
    void run(const Connection& connection, std::chrono::milliseconds interval, const std::stop_token& stop) {
        do {
            std::optional<kafka::Client> client;
            try {
                follow(client.emplace(connection, kafka::Client::Options{}), interval, stop);
            } catch (const kafka::Stopped&) {
                break;
            } catch (const kafka::WrongPassword& error) {
                fail(error.what(), true);
            } catch (const std::exception& error) {
                fail(error.what(), client && client->log().loginRefused());
            }
            // Some servers lock an account that keeps giving a wrong password.
        } while (kafka::sleepFor(snapshot()->loginRefused ? 30 * interval : interval, stop));
    }

    std::shared_ptr<const ClusterSnapshot> snapshot() const {
        const std::scoped_lock lock(mutex_);
        return snapshot_;
    }

    void watch(std::vector<std::string> topics) {
        kafka::ClusterSurvey::Names names(topics.begin(), topics.end());
        const std::scoped_lock lock(mutex_);
        watched_ = std::move(names);
        watchChanged_.notify_one();
    }

private:
    using Watched = std::optional<kafka::ClusterSurvey::Names>;

    void follow(kafka::Client& client, Steady::duration interval, const std::stop_token& stop) {
        kafka::ClusterSurvey survey(client, stop);
        for (bool first = true;; first = false) {
            const auto start = Steady::now();
            survey.renewList(watched().has_value());
            Watched topics = watched();
            // After a failure, only offsets show that the trouble is over.
            if (topics && snapshot()->state == ClusterSnapshot::Connecting)
                publish(survey.cluster());
            survey.measure(topics);
            publish(survey.cluster());

            // Rates come soon after connecting. From then on, a cluster that is slow to answer is asked less.
            const auto next = Steady::now() + (first ? std::min<Steady::duration>(interval, 1s)
                                                     : std::max(interval, 2 * (Steady::now() - start)));
            while (awaitChange(topics, next, stop)) {
                survey.measureNewcomers(*topics);
                publish(survey.cluster());
            }
        }
    }

    void fail(const char* reason, bool loginRefused) {
        ClusterSnapshot failed = *snapshot();
        failed.state = ClusterSnapshot::Failed;
        failed.reason = reason;
        failed.loginRefused = loginRefused;
        for (TopicInfo& topic : failed.topics)
            topic.rate.reset();
        publish(std::move(failed));
    }

    Watched watched() const {
        const std::scoped_lock lock(mutex_);
        return watched_;
    }

    /// True if other topics than `known` are watched before `deadline`, and then they take its place.
    bool awaitChange(Watched& known, Steady::time_point deadline, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        watchChanged_.wait_until(lock, stop, deadline, [&] { return watched_ != known; });
        kafka::throwIfStopped(stop);
        known = watched_;
        return Steady::now() < deadline;
    }

    void publish(ClusterSnapshot cluster) {
        std::shared_ptr<const ClusterSnapshot> next = std::make_shared<ClusterSnapshot>(std::move(cluster));
        const std::scoped_lock lock(mutex_);
        snapshot_.swap(next);
    }

    mutable std::mutex mutex_;
    std::shared_ptr<const ClusterSnapshot> snapshot_ = std::make_shared<ClusterSnapshot>();
    Watched watched_; ///< None stands for all.
    std::condition_variable_any watchChanged_;
};

ClusterMonitor::ClusterMonitor(Connection connection, std::chrono::milliseconds interval)
    : watcher_(std::make_unique<Watcher>()),
      thread_([watcher = watcher_.get(), connection = std::move(connection),
               interval](const std::stop_token& stop) { watcher->run(connection, interval, stop); }) {}

ClusterMonitor::~ClusterMonitor() = default;

std::shared_ptr<const ClusterSnapshot> ClusterMonitor::snapshot() const {
    return watcher_->snapshot();
}

void ClusterMonitor::watch(std::vector<std::string> topics) {
    watcher_->watch(std::move(topics));
}

ClusterSnapshot listCluster(const Connection& connection, const std::string& topic) {
    kafka::Client client(connection, {});
    const kafka::Queries queries(client, {});
    ClusterSnapshot cluster = topic.empty() ? queries.describe() : queries.describeExisting(topic);
    queries.addOffsets(cluster);
    return cluster;
}

} // namespace millrace
