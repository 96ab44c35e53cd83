#pragma once

#include "pipeline/playground/lab/lab_state.h"

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace millrace {

class Playground;

/// A producer, a topic and a consumer group on the playground's brokers, to be pushed and broken. It works on
/// a thread of its own, so no member waits but the destructor, which starts the brokers that it has stopped.
/// Thread-safe.
class Lab {
public:
    /// Is called on the lab's thread, and may wait or throw.
    using Host = std::function<std::shared_ptr<Playground>()>;

    /// A playground can have only one lab in its life.
    explicit Lab(Host host, const LabSettings& settings = {});

    /// As last asked for, and brought within their limits.
    LabSettings settings() const;
    void set(const LabSettings& settings);
    void act(LabAction action);
    /// Starts every broker, gives each its own partitions back, and starts a new group at the topic's end.
    /// Without settings, it takes those that it last began with. Returns what LabState::resets will be.
    int64_t reset(const std::optional<LabSettings>& settings = {});

    /// Never null. A new one comes ten times a second.
    std::shared_ptr<const LabState> state() const;

private:
    class Bench;
    struct Requests {
        LabSettings settings;
        std::vector<LabAction> actions{};
        int64_t resets = 0;
    };

    void run(const Host& host, const std::stop_token& stop);

    mutable std::mutex mutex_;
    Requests requests_;
    LabSettings first_;
    std::shared_ptr<const LabState> state_ = std::make_shared<LabState>();
    std::jthread thread_;
};

} // namespace millrace
