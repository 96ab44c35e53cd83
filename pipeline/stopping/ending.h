#pragma once

#include "pipeline/stopping/deadline.h"

#include <mutex>
#include <string>

namespace millrace {

/// How an engine's sinks stand, for whoever cannot ask its thread because that is busy. Thread-safe.
class SinkRoll {
public:
    void noteOpening() {
        const std::scoped_lock lock(mutex_);
        ++open_;
    }
    /// `failure` is empty if all went well.
    void noteEnd(const std::string& failure) {
        const std::scoped_lock lock(mutex_);
        --open_;
        failures_ += (failures_.empty() || failure.empty() ? "" : " ") + failure;
    }
    void forgetFailures() {
        const std::scoped_lock lock(mutex_);
        failures_.clear();
    }

    bool allEnded() const {
        const std::scoped_lock lock(mutex_);
        return open_ == 0;
    }
    std::string failures() const {
        const std::scoped_lock lock(mutex_);
        return failures_;
    }

private:
    mutable std::mutex mutex_;
    int open_ = 0;
    std::string failures_;
};

/// What a run shares with whoever may stop it.
struct Ending {
    Deadline deadline{}; ///< Set ahead of the request to stop, even while a stage holds the run up.
    std::shared_ptr<SinkRoll> sinks = std::make_shared<SinkRoll>();
};

} // namespace millrace
