#include "pipeline/engine/run/meters.h"

#include <algorithm>

namespace millrace {
namespace {

constexpr size_t samplesASecond = 1'000'000 / RunMeter::microsBetweenSamples;
constexpr size_t recentSamples = 30 * samplesASecond;
constexpr size_t keptMetrics = 120 * samplesASecond;

template <class Item>
void pushBounded(std::deque<Item>& items, Item item, size_t most) {
    items.push_back(std::move(item));
    if (items.size() > most)
        items.pop_front();
}

} // namespace

void RateMeter::sample(double seconds, double total) {
    if (!samples_.empty() && total < samples_.back().second)
        samples_.clear();
    pushBounded(samples_, {seconds, total}, recentSamples);
    if (samples_.size() > 1)
        pushBounded(recent_, static_cast<float>(rate(1)), recentSamples);
}

double RateMeter::rate(double span) const {
    if (samples_.size() < 2)
        return 0;
    const auto [now, total] = samples_.back();
    auto from = std::prev(samples_.end(), 2);
    while (from != samples_.begin() && now - from->first < span * 0.95)
        --from;
    return now > from->first ? (total - from->second) / (now - from->first) : 0;
}

double RateMeter::steadyRate() const {
    const double lately = rate(4);
    // One burst that is over says nothing of a next.
    int bursts = 0;
    for (size_t index = 0; index < recent_.size(); ++index)
        bursts += recent_[index] > 0 && (index == 0 || recent_[index - 1] == 0) ? 1 : 0;
    return lately > 0 || bursts < 2 ? lately : rate(30);
}

void RunMeter::addBatch(int32_t messages, size_t bytes, int64_t latencyMicros) {
    messages_ += messages;
    bytes_ += static_cast<int64_t>(bytes);
    if (messages > 0)
        delays_.back().push_back({latencyMicros, messages});
}

void RunMeter::sample(double seconds, int64_t lag) {
    messageRate_.sample(seconds, static_cast<double>(messages_));
    byteRate_.sample(seconds, static_cast<double>(bytes_));
    Metrics metrics{seconds, messageRate_.rate(1), byteRate_.rate(1), 0, 0, lag};

    std::vector<Delay> delays;
    int64_t total = 0;
    for (const auto& period : delays_)
        for (const Delay& delay : period)
            total += delays.emplace_back(delay).messages;
    std::ranges::sort(delays, {}, &Delay::micros);
    int64_t below = 0;
    for (const Delay& delay : delays) {
        if (below * 2 < total)
            metrics.latencyP50Millis = static_cast<double>(delay.micros) / 1e3;
        if (below * 100 < total * 99)
            metrics.latencyP99Millis = static_cast<double>(delay.micros) / 1e3;
        below += delay.messages;
    }
    pushBounded(delays_, {}, samplesASecond);
    pushBounded(metrics_, metrics, keptMetrics);
}

void RunMeter::describe(Snapshot& snapshot) const {
    snapshot.messages = messages_;
    snapshot.bytes = bytes_;
    snapshot.metrics.assign(metrics_.begin(), metrics_.end());
}

} // namespace millrace
