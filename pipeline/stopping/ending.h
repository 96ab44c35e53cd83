#pragma once

#include "pipeline/stopping/deadline.h"

#include <mutex>
#include <string>

namespace millrace {

/// How an engine's sinks stand, for whoever cannot ask its thread because that is busy. Thread-safe.
class SinkRoll {
public:
    static constexpr auto neverOpened =
        "Stopped before the first rows had come, so a sink has left its target as it was.";

    void noteOpening() {
        const std::scoped_lock lock(mutex_);
        ++open_;
        --unopened_;
    }
    /// `failure` is empty if all went well.
    void noteEnd(const std::string& failure) {
        const std::scoped_lock lock(mutex_);
        --open_;
        failures_ += (failures_.empty() || failure.empty() ? "" : " ") + failure;
    }
    /// For a run with that many sinks.
    void startAfresh(int64_t sinks) {
        const std::scoped_lock lock(mutex_);
        unopened_ = sinks;
        failures_.clear();
    }

    bool allEnded() const {
        const std::scoped_lock lock(mutex_);
        return open_ == 0;
    }
    /// If the run were to end now.
    std::string failures() const {
        const std::scoped_lock lock(mutex_);
        return unopened_ > 0 ? failures_ + (failures_.empty() ? "" : " ") + neverOpened : failures_;
    }

private:
    mutable std::mutex mutex_;
    int open_ = 0;
    int64_t unopened_ = 0;
    std::string failures_;
};

/// What a run shares with whoever may stop it.
struct Ending {
    Deadline deadline{}; ///< Set ahead of the request to stop, even while a stage holds the run up.
    std::shared_ptr<SinkRoll> sinks = std::make_shared<SinkRoll>();
};

} // namespace millrace
