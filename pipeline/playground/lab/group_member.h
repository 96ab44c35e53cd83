#pragma once

#include "pipeline/kafka/client/client.h"
#include "pipeline/playground/lab/lab_state.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace millrace::playground {

/// What the members of the lab's group have handled between them. The playground cannot describe a group, so
/// this is all that is known of it.
struct GroupLedger {
    std::string group;
    std::atomic<double> speed = 1;

    std::mutex mutex; ///< For the rest, and for each member's state.
    std::array<int64_t, labPartitions> positions{};
    LabState::Totals totals;
};

/// Has a new group start at the ledger's positions. Throws if its coordinator does not answer.
void commitPositions(const Connection& connection, const GroupLedger& ledger);

/// A consumer on a thread of its own, which takes its time over each message.
class GroupMember {
public:
    GroupMember(const Connection& connection, std::shared_ptr<GroupLedger> ledger, int32_t number);

    /// Does not wait. The destructor does.
    void leave();
    bool hasLeft() const { return left_; }
    /// Without its rate.
    LabState::Consumer state() const;

private:
    void run(const std::stop_token& stop);
    void rebalance(rd_kafka_event_t* event);
    void handle(const rd_kafka_message_t& message);

    std::shared_ptr<GroupLedger> ledger_;
    LabState::Consumer state_;
    std::atomic<bool> left_ = false;
    std::optional<kafka::Client> client_;
    std::jthread thread_;
};

} // namespace millrace::playground
