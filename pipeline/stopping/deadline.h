#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <stop_token>

namespace millrace {

/// The time by which a stop must be over. Nothing sets it until one is asked for. Copies share it.
/// Thread-safe.
class Deadline {
public:
    using Clock = std::chrono::steady_clock;
    using Span = std::chrono::milliseconds;

    static constexpr Span usual{2'000};
    // How long before it each of these happens, so that there is time for those that follow.
    static constexpr Span toEndChores{1'200};
    static constexpr Span toCloseSinks{800}; ///< Even if the stages have not given their last rows.
    static constexpr Span toEndWaits{600};
    static constexpr Span toLeaveStages{400}; ///< Their last step goes on, but nobody waits for it.
    static constexpr Span toExit{250};

    /// Only the first call counts.
    void set(Clock::time_point end) const {
        auto unset = Clock::time_point::max();
        if (shared_->end.compare_exchange_strong(unset, end))
            shared_->stop.request_stop();
    }
    void setIn(Span span) const { set(Clock::now() + span); }

    /// Tells that it has been set.
    std::stop_token token() const { return shared_->stop.get_token(); }
    bool isSet() const { return end() != Clock::time_point::max(); }
    Clock::time_point end() const { return shared_->end; }
    bool isWithin(Span span) const { return isSet() && Clock::now() + span >= end(); }

private:
    struct Shared {
        std::atomic<Clock::time_point> end{Clock::time_point::max()};
        std::stop_source stop;
    };

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

} // namespace millrace
