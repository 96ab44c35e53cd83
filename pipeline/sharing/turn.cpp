#include "pipeline/sharing/turn.h"

#include "pipeline/kafka/client/waiting.h"
#include "pipeline/sharing/marks.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace::sharing {
namespace {

using namespace std::chrono_literals;

constexpr int64_t microsBetweenCommits = 1'000'000;
/// However many windows are open, looking through them gets at most this share of the time.
constexpr int64_t checkpointShare = 10;

} // namespace

// Only sampling posts requests, and a worker samples nothing.
Turn::Turn(Member& member, const Split& split, Marks start, const EngineOptions& options, Say say)
    : member_(member), split_(split), start_(std::move(start)), sent_(start_), say_(std::move(say)),
      stopWithin_(options.stopWithin), conductor_(options, doorbell_, {}) {
    conductor_.tolerateUnseenFields();
}

std::shared_ptr<const Snapshot> Turn::run(const Pipeline& share, const std::filesystem::path& folder,
                                          const std::stop_token& stop, const Watch& watch) {
    const Ending ending;
    const std::stop_callback onStop(stop, [&] { ending.deadline.setIn(stopWithin_); });
    conductor_.guard([&] {
        conductor_.setPipeline(share, folder, 1);
        conductor_.start(ending);
    });
    nextCheckpoint_ = steadyMicros() + microsBetweenCommits;
    std::shared_ptr<const Snapshot> latest;
    const auto work = [&] {
        const std::chrono::microseconds sleep = conductor_.work();
        if (auto snapshot = conductor_.takeSnapshot()) {
            watch(*(latest = std::move(snapshot)));
            tellOfLateRows(*latest);
        }
        return sleep;
    };
    while (!stop.stop_requested() && !member_.recalled()) {
        const std::chrono::microseconds sleep = work();
        if (latest->state != RunState::Starting && latest->state != RunState::Running)
            break;
        member_.poll(0ms);
        if (!delivered_ && !member_.committing() && steadyMicros() >= nextCheckpoint_)
            takeCheckpoint();
        commitIfDelivered();
        if (sleep.count() > 0)
            doorbell_.wait(std::min<std::chrono::microseconds>(sleep, 50ms));
    }
    recalled_ = member_.recalled() && !stop.stop_requested();
    conductor_.stop();
    commitLast(stop);
    work();
    return latest;
}

void Turn::takeCheckpoint() {
    const int64_t began = steadyMicros();
    if (auto point = conductor_.checkpoint(checkpointColumns())) {
        pending_ = marksAt(*point, split_, start_);
        delivered_ = std::move(point->delivered);
        if (const std::string warning = toldOfFuture_ ? "" : farAhead(*point, kafka::wallMicros());
            !warning.empty()) {
            say_("warning: " + warning);
            toldOfFuture_ = true;
        }
    }
    nextCheckpoint_ = began + std::max(microsBetweenCommits, checkpointShare * (steadyMicros() - began));
}

void Turn::tellOfLateRows(const Snapshot& snapshot) {
    for (const std::string& window : split_.windows())
        if (const auto filter = snapshot.stages.find(Split::lateFilterOf(window));
            filter != snapshot.stages.end())
            if (const int64_t late = filter->second.rowsIn - filter->second.rowsOut;
                std::exchange(lateWindows_[window], late) < late)
                say_(fmt::format("warning: Stage {}: late rows are left out. They came for windows that an "
                                 "earlier worker had "
                                 "closed: {} so far.",
                                 window, late));
}

void Turn::commitIfDelivered() {
    const auto settled = [](const auto& sink) { return sink.wait_for(0s) == std::future_status::ready; };
    if (!delivered_ || !std::ranges::all_of(*delivered_, settled))
        return;
    const bool delivered = std::ranges::all_of(*delivered_, [](auto& sink) { return sink.get(); });
    delivered_.reset();
    if (!delivered || pending_.empty() || (pending_ == sent_ && member_.commitFailure().empty()))
        return;
    member_.commit(pending_);
    sent_ = pending_;
}

void Turn::commitLast(const std::stop_token& stop) {
    commitIfDelivered();
    takeCheckpoint();
    commitIfDelivered();
    int64_t deadline = steadyMicros() + 5'000'000;
    while (member_.committing() && steadyMicros() < deadline) {
        member_.poll(20ms);
        deadline = stop.stop_requested() ? std::min(deadline, steadyMicros() + 300'000) : deadline;
    }
    if (member_.committing() || !member_.commitFailure().empty())
        say_(fmt::format("The last offsets were not committed, so their rows will be written again. {}.",
                         member_.committing() ? "The cluster did not answer" : member_.commitFailure()));
}

} // namespace millrace::sharing
