#include "pipeline/engine/run/inlet.h"

#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {

int64_t Inlet::lag() const {
    int64_t lag = 0;
    for (const PartitionProgress& at : partitions)
        lag += hasLag && !at.finished && !at.atEnd && at.position >= 0
                   ? std::max<int64_t>(at.end - at.position, 0)
                   : 0;
    return lag;
}

std::optional<double> Inlet::progress() const {
    if (finished)
        return 1;
    if (!bounded || partitions.empty() || (!hasLag && partitions[0].end <= 0))
        return std::nullopt;
    const int64_t done = hasLag ? messages : partitions[0].position;
    const int64_t all = hasLag ? messages + lag() : partitions[0].end;
    return all > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(all)) : 0;
}

std::string Inlet::note() const {
    if (partitions.empty())
        return reader ? "opening…" : "";
    std::string state =
        hasLag && reader && !finished ? "lag " + formatCount(lag()) : formatCount(messages) + " read";
    if (problems == 0)
        return state;
    return fmt::format("{} · {} {}", state, formatCount(problems), problems == 1 ? "problem" : "problems");
}

std::string Inlet::trouble() const {
    // Even a quiet source sends ten batches a second.
    constexpr int64_t microsOfSilence = 500'000;
    if (!reader || finished || !hasLag)
        return {};
    if (!lastWord.empty() && steadyMicros() > heardAt + microsOfSilence)
        return lastWord;
    const auto offline = std::ranges::count_if(
        partitions, [](const PartitionProgress& at) { return at.end < 0 && !at.finished; });
    if (offline == 0)
        return {};
    return fmt::format("{} of {} {} offline. Reading goes on from the same offset once the cluster is back.",
                       offline == std::ssize(partitions)
                           ? "Every partition"
                           : fmt::format("{} of the {} partitions", offline, partitions.size()),
                       feed->spec.text("topic"),
                       offline == 1 || offline == std::ssize(partitions) ? "is" : "are");
}

} // namespace millrace
