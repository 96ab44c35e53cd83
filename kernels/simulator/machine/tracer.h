#pragma once

#include "kernels/simulator/machine/warp.h"
#include "kernels/simulator/sandbox.h"

namespace millrace::sim {

/// Writes down the way of each warp of a launch along one axis.
class Tracer {
public:
    /// `addresses` has that of each argument that is a buffer, and 0 for the others.
    Tracer(Sandbox& sandbox, std::vector<std::uint64_t> addresses);

    /// The warp is about to run the instruction before its `pc`.
    void instruction(const Warp& warp);
    /// That instruction touches these addresses, or offsets in shared memory.
    void access(const Warp& warp, WarpStep::Touch touch, bool writes, unsigned bytes, Mask lanes,
                const Lanes& places);

private:
    WarpTrace& traceOf(const Warp& warp);

    Sandbox& sandbox_;
    std::vector<std::uint64_t> addresses_;
};

} // namespace millrace::sim
