#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace millrace {

constexpr auto labTopic = "orders";
constexpr int32_t labPartitions = 6;
constexpr int32_t labBrokers = 3;

struct LabSettings {
    static constexpr double mostRate = 1'000;
    static constexpr double mostDisorder = 10;
    static constexpr double leastSpeed = 5;
    static constexpr double mostSpeed = 500;
    static constexpr int32_t mostConsumers = 8;

    double rate = 60;        ///< Messages a second.
    double skew = 0;         ///< The share of orders that one customer places on top of its own, from 0 to 1.
    double disorder = 0;     ///< One order in three was placed up to this many seconds before it is sent.
    bool keyByOrder = false; ///< Otherwise the key is the customer.
    int32_t consumers = 2;
    double speed = 50;           ///< The messages that one consumer handles in a second.
    std::set<int32_t> stopped{}; ///< Brokers, from 1.

    bool operator==(const LabSettings&) const = default;
};

enum class LabAction : uint8_t {
    Burst,  ///< Sends `labBurst` orders at once.
    Poison, ///< Sends half an order.
    Elect,  ///< Gives each partition, and the group, its own broker or else the next that is up.
};

constexpr int32_t labBurst = 600;

/// The lab at one moment. Counts are since its last reset.
struct LabState {
    struct Partition {
        int32_t leader = 0;
        int64_t begin = 0;    ///< The oldest offset that its broker still has.
        int64_t end = 0;      ///< After the last that its broker has confirmed.
        int64_t position = 0; ///< After the last that the group has handled.
        int64_t waiting = 0;  ///< Messages for it that the producer still holds.
        double rate = 0;      ///< Confirmed in a second, over the last three.
        double handledRate = 0;

        int64_t lag() const { return std::max<int64_t>(0, end - std::max(position, begin)); }
    };
    struct Consumer {
        enum class Phase : uint8_t { Joining, Assigned, Leaving };

        int32_t number = 0; ///< From 1, and never used again.
        Phase phase = Phase::Joining;
        std::vector<int32_t> partitions{};
        int64_t handled = 0;
        double rate = 0;
    };
    struct Totals {
        int64_t handled = 0;
        int64_t readTwice = 0; ///< Of those, since a rebalance came before their offset was committed.
        int64_t broken = 0;    ///< Of those, which were skipped.
        int64_t missed = 0;    ///< Offsets that expired unread.
    };

    int64_t resets = 0;  ///< How many have been carried out. Until the first, the rest is empty.
    std::string failure; ///< Why the lab has stopped, until the next reset.
    LabSettings settings;
    std::string group;
    int32_t coordinator = 0;
    std::array<Partition, labPartitions> partitions{};
    std::vector<Consumer> consumers;
    int64_t confirmed = 0;
    int64_t refused = 0; ///< Orders that were never sent, since the producer's buffer was full.
    Totals totals;
    int64_t rebalances = 0;
    bool steady = false; ///< The settings have stood for all the time that the rates cover.

    bool isUp(int32_t broker) const { return !settings.stopped.contains(broker); }
    int64_t lag() const;
    int64_t waiting() const;
    double rate() const;
    /// Whether every consumer has been told its partitions, and none is leaving.
    bool settled() const;
    /// How long the busiest partition keeps a message at its present rate, roughly. 0 if nothing is written.
    double retainedSeconds() const;
};

} // namespace millrace
