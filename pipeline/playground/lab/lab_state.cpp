#include "pipeline/playground/lab/lab_state.h"

#include <algorithm>
#include <functional>

namespace millrace {
namespace {

template <class Part>
auto sumOf(const LabState& state, Part part) {
    std::remove_cvref_t<std::invoke_result_t<Part, const LabState::Partition&>> sum = 0;
    for (const LabState::Partition& partition : state.partitions)
        sum += std::invoke(part, partition);
    return sum;
}

} // namespace

int64_t LabState::lag() const {
    return sumOf(*this, &Partition::lag);
}

int64_t LabState::waiting() const {
    return sumOf(*this, &Partition::waiting);
}

double LabState::rate() const {
    return sumOf(*this, &Partition::rate);
}

bool LabState::settled() const {
    return std::ranges::count(consumers, Consumer::Phase::Assigned, &Consumer::phase) ==
           std::ssize(consumers);
}

double LabState::retainedSeconds() const {
    constexpr double keptBytes = 5 << 20;
    // An order with its key and record, and the head of each round's batch.
    constexpr double orderBytes = 78;
    constexpr double batchBytes = 61;
    constexpr double roundsASecond = 10;
    const double busiest = std::ranges::max(partitions, {}, &Partition::rate).rate;
    return busiest > 0 ? keptBytes / (busiest * orderBytes + std::min(busiest, roundsASecond) * batchBytes)
                       : 0;
}

} // namespace millrace
