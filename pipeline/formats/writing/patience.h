#pragma once

#include "pipeline/stopping/deadline.h"

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace millrace {

/// How a writer waits for a target that is not taking its rows. For the writer's own thread.
class Patience {
public:
    /// Is given a sentence once a wait has lasted, and an empty string when that is over. Unless `stalled`,
    /// the wait is for work that is getting on.
    using Tell = std::function<void(const std::string& cause, bool stalled)>;

    Patience() = default;
    Patience(Deadline deadline, bool outlastsFaults, Tell tell)
        : deadline_(std::move(deadline)), outlastsFaults_(outlastsFaults), tell_(std::move(tell)) {}

    const Deadline& deadline() const { return deadline_; }
    const Tell& tell() const { return tell_; }
    /// Whether to wait even for a full disk or a lost cluster, which someone has to mend.
    bool outlastsFaults() const { return outlastsFaults_; }

    /// Call it about every 50 ms of a wait. False once it is time to give up.
    bool waitsFor(const std::function<std::string()>& cause, bool stalled = true);
    /// The target has taken something.
    void goesOn();

private:
    using Clock = std::chrono::steady_clock;

    Deadline deadline_;
    bool outlastsFaults_ = false;
    Tell tell_;
    std::optional<Clock::time_point> waitingSince_;
    bool told_ = false;
};

} // namespace millrace
