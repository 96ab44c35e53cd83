#include "pipeline/timing/timeline.h"

#include "pipeline/engine/engine.h"

namespace millrace {

void Timeline::wake() {
    constexpr int64_t awakeMicros = 3'000'000;
    awakeUntil_ = steadyMicros() + awakeMicros;
}

bool Timeline::isAwake() const {
    return steadyMicros() < awakeUntil_;
}

void Timeline::add(Interval interval) {
    if (!isAwake())
        return;
    const std::scoped_lock lock(mutex_);
    if (intervals_.size() == mostIntervals)
        intervals_.pop_front();
    intervals_.push_back(std::move(interval));
}

void Timeline::clear() {
    const std::scoped_lock lock(mutex_);
    intervals_.clear();
}

std::vector<Interval> Timeline::intervals() const {
    const std::scoped_lock lock(mutex_);
    return {intervals_.begin(), intervals_.end()};
}

} // namespace millrace
