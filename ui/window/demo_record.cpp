#include "ui/window/demo_record.h"

#include "pipeline/text/text.h"
#include "ui/plots/tiles/view_summary.h"
#include "ui/window/workbench.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace millrace {
namespace {

constexpr int beatMillis = 10;
constexpr int timelineRows = 10;
constexpr double longestStartSeconds = 60;

size_t residentBytes() {
    size_t totalPages = 0;
    size_t residentPages = 0;
    std::ifstream("/proc/self/statm") >> totalPages >> residentPages;
    return residentPages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

} // namespace

DemoRecord::DemoRecord(Workbench* workbench, double seconds) : workbench_(workbench), seconds_(seconds) {
    clock_.start();
    beat_.setTimerType(Qt::PreciseTimer);
    beat_.setSingleShot(true);
    connect(&beat_, &QTimer::timeout, this, &DemoRecord::takeBeat);
    connect(workbench, &Workbench::snapshotChanged, this, [this] { takeSnapshot(*workbench_->snapshot()); });
}

DemoRecord::Sample DemoRecord::sampleNow() const {
    const Snapshot& snapshot = *workbench_->snapshot();
    return {elapsed(), snapshot.messages, snapshot.metrics.empty() ? 0 : snapshot.metrics.back().lag,
            snapshot.historyBytes, residentBytes()};
}

void DemoRecord::takeSnapshot(const Snapshot& snapshot) {
    if (samples_.empty()) {
        if (snapshot.messages == 0)
            return;
        clock_.restart();
        firstBytes_ = snapshot.bytes;
        sinceBeat_.start();
        beat_.start(beatMillis);
    }
    const double interval = std::max(2.0, seconds_ / timelineRows);
    const double due = interval * static_cast<double>(samples_.size());
    if (samples_.empty() || (elapsed() >= due && due + interval / 2 < seconds_))
        samples_.push_back(sampleNow());
    if (!snapshot.metrics.empty())
        worstLatency_ = std::max(worstLatency_, snapshot.metrics.back().latencyP99Millis);
}

// A stall also holds up the beats that were due during it, so each of those counts too.
void DemoRecord::takeBeat() {
    int64_t late = std::max<int64_t>(0, sinceBeat_.restart() - beatMillis);
    for (; late >= 0; late -= beatMillis)
        ++delays_[late];
    beat_.start(beatMillis);
}

int64_t DemoRecord::delayAt(double quantile) const {
    int64_t beats = 0;
    for (const auto& entry : delays_)
        beats += entry.second;
    int64_t seen = 0;
    for (const auto& [millis, count] : delays_) {
        seen += count;
        if (static_cast<double>(seen) >= quantile * static_cast<double>(beats))
            return millis;
    }
    return 0;
}

bool DemoRecord::complete() const {
    const RunState state = workbench_->snapshot()->state;
    // Opening a device can take many seconds, which are not the run's.
    const bool starting = samples_.empty() && workbench_->link()->playgroundRate() > 0;
    return state == RunState::Failed || elapsed() >= seconds_ + (starting ? longestStartSeconds : 0);
}

std::string DemoRecord::timeline() const {
    constexpr auto row = "{:>9} {:>11} {:>9} {:>9} {:>10}\n";
    std::string text = fmt::format(row, "seconds", "messages/s", "lag", "history", "resident");
    std::vector<Sample> samples = samples_;
    samples.push_back(sampleNow());
    for (size_t i = 1; i < samples.size(); ++i) {
        const Sample& at = samples[i];
        const double rate = static_cast<double>(at.messages - samples[i - 1].messages) /
                            (at.seconds - samples[i - 1].seconds);
        text += fmt::format(row, std::lround(at.seconds), std::llround(rate), at.lag,
                            fmt::format("{} MB", at.historyBytes / 1'000'000),
                            fmt::format("{} MB", at.residentBytes / 1'000'000));
    }
    return text;
}

std::string DemoRecord::summary() const {
    const Snapshot& snapshot = *workbench_->snapshot();
    const Pipeline& pipeline = workbench_->document()->pipeline();
    const double seconds = elapsed();
    const int64_t timed = snapshot.messages - (samples_.empty() ? 0 : samples_.front().messages);
    int64_t late = 0;
    for (const auto& stage : snapshot.stages)
        late += stage.second.lateRows;

    std::string text = fmt::format("{}, for {:.1f} s\n", pipeline.title, seconds);
    const auto add = [&](std::string_view name, const std::string& value) {
        text += fmt::format("  {:<12}{}\n", name, value);
    };
    add("Device", snapshot.device.name + (snapshot.deviceReason.empty() ? "" : ". " + snapshot.deviceReason));
    add("Rate", fmt::format("{:.0f} messages/s, {}/s (the playground is set to {:.0f})",
                            static_cast<double>(timed) / seconds,
                            formatBytes(static_cast<double>(snapshot.bytes - firstBytes_) / seconds),
                            workbench_->link()->playgroundRate()));
    add("Messages", fmt::format("{} read, {} missed offsets, {} late rows, {} problems", snapshot.messages,
                                snapshot.missed, late, snapshot.problemCount));
    const Metrics last = snapshot.metrics.empty() ? Metrics() : snapshot.metrics.back();
    add("Latency", fmt::format("median {:.1f} ms and p99 {:.1f} ms at the end; worst p99 {:.1f} ms",
                               last.latencyP50Millis, last.latencyP99Millis, worstLatency_));
    add("Event loop", fmt::format("delay p99 {} ms, worst {} ms", delayAt(0.99), delayAt(1)));
    add("History", fmt::format("{} messages, {} of {}", snapshot.historyMessages,
                               formatBytes(snapshot.historyBytes), formatBytes(snapshot.historyLimit)));
    if (!samples_.empty())
        text += '\n' + timeline();
    for (const StageSpec& stage : pipeline.stages)
        if (const auto status = snapshot.stages.find(stage.id);
            status != snapshot.stages.end() && status->second.view)
            text += '\n' + summarise(*status->second.view);
    return text;
}

} // namespace millrace
