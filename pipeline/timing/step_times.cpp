#include "pipeline/timing/step_times.h"

#include "kernels/transfer_log.h"
#include "pipeline/engine/engine.h"

#include <cmath>

namespace millrace {
namespace {

using Phase = Interval::Phase;
using TimedBy = Interval::TimedBy;

/// Puts a GPU's events on the host's clock. The wait for a fresh event ends just after the GPU reaches it, so
/// that is one moment by both clocks.
class EventClockFace {
public:
    explicit EventClockFace(Device& device) : device_(device), anchor_(device.mark()) {
        device.secondsBetween(anchor_, anchor_);
        now_ = steadyMicros();
    }

    Interval place(Interval interval, const Marker& began, const Marker& ended) const {
        interval.began = now_ - micros(began, anchor_);
        interval.ended = interval.began + micros(began, ended);
        interval.timedBy = TimedBy::CudaEvents;
        return interval;
    }

private:
    int64_t micros(const Marker& from, const Marker& to) const {
        return std::llround(1e6 * device_.secondsBetween(from, to));
    }

    Device& device_;
    Marker anchor_;
    int64_t now_ = 0;
};

Interval untimed(Interval interval, int64_t at) {
    interval.began = interval.ended = at;
    interval.timedBy = TimedBy::Nothing;
    return interval;
}

} // namespace

void beginNoting(const Timeline& timeline, Device& device) {
    if (auto* log = dynamic_cast<TransferLog*>(&device))
        log->takeTransfers(timeline.isAwake());
}

void noteStep(Timeline& timeline, Device& device, std::span<const StageTime> stages, int64_t batch) {
    const bool awake = timeline.isAwake();
    auto* log = dynamic_cast<TransferLog*>(&device);
    const std::vector<Transfer> transfers =
        log != nullptr ? log->takeTransfers(awake) : std::vector<Transfer>();
    if (!awake || (stages.empty() && transfers.empty()))
        return;
    const bool simulator = device.info().kind == "sim";
    const auto face = log != nullptr && !simulator ? std::optional(EventClockFace(device)) : std::nullopt;
    const int64_t now = steadyMicros();
    const int64_t began = stages.empty() ? now : stages.front().hostBegan;

    for (const Transfer& transfer : transfers) {
        const Interval copy{.phase = transfer.toDevice ? Phase::CopyIn : Phase::CopyOut,
                            .amount = static_cast<int64_t>(transfer.bytes)};
        timeline.add(face ? face->place(copy, transfer.began, transfer.ended)
                          : untimed(copy, transfer.toDevice ? began : now));
    }
    for (const StageTime& time : stages) {
        Interval work{Phase::Stages, time.hostBegan, time.hostEnded, time.stage->spec.id, batch, time.rows};
        if (!time.simulated && (!simulator || time.stage->plan->onHost)) {
            timeline.add(face && time.began ? face->place(work, time.began, time.ended) : work);
            continue;
        }
        timeline.add(untimed(work, time.hostBegan));
        work.phase = Phase::Simulator;
        if (!simulator)
            timeline.add(work);
    }
    // It interprets a kernel only once something waits for it, so its time cannot be told by stage.
    if (simulator && !stages.empty())
        timeline.add({Phase::Simulator, began, now, {}, batch, stages.front().rows});
}

} // namespace millrace
