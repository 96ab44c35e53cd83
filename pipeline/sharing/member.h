#pragma once

#include "pipeline/kafka/client/client.h"
#include "pipeline/sharing/split.h"

#include <chrono>

namespace millrace::sharing {

/// A worker's place in a consumer group. It fetches no message: it only learns which partitions are the
/// worker's, and commits. For one thread. Whatever trying again cannot mend is thrown.
class Member {
public:
    Member(const Connection& connection, std::string group, std::string topic);
    /// Leaves the group, but does not wait long for a cluster that is silent.
    ~Member();

    kafka::Client& client() { return client_; }

    /// Takes in what the group has said, waiting for no longer than that. Call it at least once a minute.
    void poll(std::chrono::milliseconds wait);
    /// Nothing while the group is dealing the partitions out.
    const std::optional<std::vector<int32_t>>& share() const { return share_; }
    /// Whether the group waits for the share to be given back.
    bool recalled() const { return recalled_; }
    void giveBack();

    /// Of every partition that has a commit. Nothing if the cluster does not say. Throws kafka::Stopped.
    std::optional<Marks> committed(const std::stop_token& stop);
    /// Does not wait.
    void commit(const Marks& marks);
    bool committing() const { return unanswered_ > 0; }
    /// Why the latest commit that was answered failed, or nothing.
    const std::string& commitFailure() const { return commitFailure_; }

private:
    void take(rd_kafka_event_t* event);
    void throwIfFinal(rd_kafka_resp_err_t error) const;

    std::string group_;
    std::string topic_;
    kafka::Client client_;
    kafka::Queue events_;
    std::optional<std::vector<int32_t>> share_;
    bool recalled_ = false;
    int unanswered_ = 0;
    std::string commitFailure_;
};

} // namespace millrace::sharing
