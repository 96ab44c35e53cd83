#include "kernels/simulator/machine/tracer.h"

#include "kernels/simulator/machine/counters.h"

#include <algorithm>

namespace millrace::sim {
namespace {

unsigned warpsOfBlock(const Sandbox& sandbox) {
    return (sandbox.threads + warpLanes - 1) / warpLanes;
}

/// Null once the trace is full.
WarpStep* addStep(WarpTrace& trace, unsigned line, Mask lanes) {
    trace.cut = trace.steps.size() == WarpTrace::mostSteps;
    return trace.cut ? nullptr : &trace.steps.emplace_back(WarpStep{line, lanes, 1});
}

} // namespace

Tracer::Tracer(Sandbox& sandbox, std::vector<std::uint64_t> addresses)
    : sandbox_(sandbox), addresses_(std::move(addresses)) {
    sandbox.warps.assign(std::size_t{sandbox.blocks} * warpsOfBlock(sandbox), {});
}

WarpTrace& Tracer::traceOf(const Warp& warp) {
    return sandbox_.warps[warp.block.index[0] * warpsOfBlock(sandbox_) + warp.index];
}

void Tracer::instruction(const Warp& warp) {
    WarpTrace& trace = traceOf(warp);
    WarpStep* last = trace.steps.empty() ? nullptr : &trace.steps.back();
    // The compiler gives some of its own instructions no line.
    const unsigned own = warp.program.locations[warp.pc - 1].line;
    const unsigned line = own == 0 && last != nullptr ? last->line : own;
    if (trace.cut)
        return;
    if (last != nullptr && last->line == line && last->lanes == warp.active)
        ++last->instructions;
    else
        addStep(trace, line, warp.active);
}

void Tracer::access(const Warp& warp, WarpStep::Touch touch, bool writes, unsigned bytes, Mask lanes,
                    const Lanes& places) {
    WarpTrace& trace = traceOf(warp);
    WarpStep* step = trace.cut ? nullptr : &trace.steps.back();
    if (step != nullptr && step->touch != WarpStep::Touch::None) {
        --step->instructions;
        step = addStep(trace, step->line, step->lanes);
    }
    if (step == nullptr)
        return;
    step->touch = touch;
    step->writes = writes;
    step->bytes = bytes;
    step->touching = lanes;
    std::uint64_t origin = 0;
    if (touch == WarpStep::Touch::Global) {
        countGlobalRequest(step->counts, places, lanes);
        const std::uint64_t first = places[firstLane(lanes)];
        origin = warp.launch.memory.find(first)->address;
        const auto argument = std::ranges::find(addresses_, origin);
        step->argument = argument == addresses_.end() ? -1 : static_cast<int>(argument - addresses_.begin());
    } else {
        countSharedRequest(step->counts, places, lanes, bytes);
    }
    forEachLane(
        lanes, [&](unsigned lane) { step->places[lane] = static_cast<std::int64_t>(places[lane] - origin); });
}

} // namespace millrace::sim
