#include "pipeline/formats/writing/patience.h"

#include <utility>

namespace millrace {

bool Patience::waitsFor(const std::function<std::string()>& cause) {
    constexpr std::chrono::seconds worthTelling{2};
    const Clock::time_point now = Clock::now();
    waitingSince_ = waitingSince_.value_or(now);
    if (tell_ && now - *waitingSince_ >= worthTelling && !std::exchange(told_, true))
        tell_(cause());
    if (!stop_.stop_requested())
        return true;
    stoppedAt_ = stoppedAt_.value_or(now);
    return now - *stoppedAt_ < grace;
}

void Patience::goesOn() {
    waitingSince_.reset();
    if (std::exchange(told_, false))
        tell_({});
}

} // namespace millrace
