#include "pipeline/formats/writing/patience.h"

#include <utility>

namespace millrace {

bool Patience::waitsFor(const std::function<std::string()>& cause, bool stalled) {
    constexpr std::chrono::seconds worthTelling{2};
    const Clock::time_point now = Clock::now();
    waitingSince_ = waitingSince_.value_or(now);
    if (tell_ && now - *waitingSince_ >= worthTelling && !std::exchange(told_, true))
        tell_(cause(), stalled);
    return !deadline_.isWithin(Deadline::toEndWaits);
}

void Patience::goesOn() {
    waitingSince_.reset();
    if (std::exchange(told_, false))
        tell_({}, false);
}

} // namespace millrace
