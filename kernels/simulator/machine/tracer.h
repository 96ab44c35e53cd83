#pragma once

#include "kernels/simulator/machine/launch.h"
#include "kernels/simulator/trace.h"

namespace millrace::sim {

/// Writes down the way of each warp of a launch's first blocks.
class Tracer {
public:
    /// Has `launch` report to it. `addresses` has that of each argument that is a buffer, and 0 for the
    /// others.
    Tracer(LaunchTrace& trace, Launch& launch, std::vector<std::uint64_t> addresses = {});

    /// The warp is about to run the instruction before its `pc`.
    void instruction(const Warp& warp);
    /// That instruction touches these addresses, or offsets in shared memory.
    void access(const Warp& warp, WarpStep::Touch touch, bool writes, unsigned bytes, Mask lanes,
                const Lanes& places);

private:
    /// Null for a later block, and once the warp's trace is full.
    WarpTrace* traceOf(const Warp& warp);
    unsigned numberOf(std::string_view file);

    LaunchTrace& trace_;
    unsigned warpsOfBlock_;
    std::vector<std::uint64_t> addresses_;
};

} // namespace millrace::sim
