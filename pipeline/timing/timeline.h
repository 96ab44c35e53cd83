#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

namespace millrace {

/// One piece of work on one batch.
struct Interval {
    enum class Phase : uint8_t { Fetch, Decode, CopyIn, Stages, CopyOut, Simulator, Drawing };
    enum class TimedBy : uint8_t {
        HostClock,
        CudaEvents,
        Nothing, ///< It was simulated, so it has no length, and its place is when the host asked for it.
    };

    Phase phase = Phase::Fetch;
    int64_t began = 0; ///< By steadyMicros().
    int64_t ended = 0;
    std::string stage{};
    int64_t batch = 0;  ///< The same for all of one batch's intervals. 0 if it belongs to none.
    int64_t amount = 0; ///< The bytes of a copy, or else messages or rows.
    TimedBy timedBy = TimedBy::HostClock;
};

/// Where the time of the latest batches went. It notes nothing unless someone looks. Thread-safe.
class Timeline {
public:
    static constexpr size_t mostIntervals = 8'192;

    /// For the next few seconds.
    void wake();
    bool isAwake() const;

    void add(Interval interval);
    void clear();
    /// In the order in which they were added.
    std::vector<Interval> intervals() const;

private:
    std::atomic<int64_t> awakeUntil_ = 0;
    mutable std::mutex mutex_;
    std::deque<Interval> intervals_;
};

} // namespace millrace
