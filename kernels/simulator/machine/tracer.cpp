#include "kernels/simulator/machine/tracer.h"

#include "kernels/simulator/machine/counters.h"

#include <algorithm>

namespace millrace::sim {
namespace {

/// Null once the trace is full.
WarpStep* addStep(WarpTrace& trace, unsigned file, unsigned line, Mask lanes) {
    trace.cut = trace.steps.size() == WarpTrace::mostSteps;
    return trace.cut ? nullptr : &trace.steps.emplace_back(WarpStep{line, lanes, 1, file});
}

} // namespace

Tracer::Tracer(LaunchTrace& trace, Launch& launch, std::vector<std::uint64_t> addresses)
    : trace_(trace), warpsOfBlock_((launch.shape.threads() + warpLanes - 1) / warpLanes),
      addresses_(std::move(addresses)) {
    launch.tracer = this;
    const Dimensions& grid = launch.shape.grid;
    const std::uint64_t blocks = std::uint64_t{grid[0]} * grid[1] * grid[2];
    trace.warps.assign(std::min<std::uint64_t>(blocks, LaunchTrace::mostBlocks) * warpsOfBlock_, {});
    const std::span own = std::span(launch.program.locations).subspan(launch.program.routines.back().entry);
    const auto first = std::ranges::find_if(own, &ptx::Location::line);
    trace.files = {std::string(first != own.end() ? first->file : "")};
}

WarpTrace* Tracer::traceOf(const Warp& warp) {
    const Dimensions& grid = warp.launch.shape.grid;
    const Dimensions& at = warp.block.index;
    const std::uint64_t index =
        ((std::uint64_t{at[2]} * grid[1] + at[1]) * grid[0] + at[0]) * warpsOfBlock_ + warp.index;
    return index < trace_.warps.size() && !trace_.warps[index].cut ? &trace_.warps[index] : nullptr;
}

unsigned Tracer::numberOf(std::string_view file) {
    const auto number = static_cast<unsigned>(std::ranges::find(trace_.files, file) - trace_.files.begin());
    if (number == trace_.files.size())
        trace_.files.emplace_back(file);
    return number;
}

void Tracer::instruction(const Warp& warp) {
    WarpTrace* trace = traceOf(warp);
    if (trace == nullptr)
        return;
    WarpStep* last = trace->steps.empty() ? nullptr : &trace->steps.back();
    // The compiler gives some of its own instructions no line.
    const ptx::Location& own = warp.program.locations[warp.pc - 1];
    const unsigned line = own.line == 0 && last != nullptr ? last->line : own.line;
    const unsigned file = own.line != 0 ? numberOf(own.file) : last != nullptr ? last->file : 0;
    if (last != nullptr && last->line == line && last->file == file && last->lanes == warp.active)
        ++last->instructions;
    else
        addStep(*trace, file, line, warp.active);
}

void Tracer::access(const Warp& warp, WarpStep::Touch touch, bool writes, unsigned bytes, Mask lanes,
                    const Lanes& places) {
    WarpTrace* trace = traceOf(warp);
    WarpStep* step = trace == nullptr ? nullptr : &trace->steps.back();
    if (step != nullptr && step->touch != WarpStep::Touch::None) {
        --step->instructions;
        step = addStep(*trace, step->file, step->line, step->lanes);
    }
    if (step == nullptr)
        return;
    step->touch = touch;
    step->writes = writes;
    step->bytes = bytes;
    step->touching = lanes;
    std::uint64_t& origin = step->origin;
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
