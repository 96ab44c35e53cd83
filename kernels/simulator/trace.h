#pragma once

#include "kernels/simulator/control.h"

namespace millrace::sim {

/// A stretch of one warp's run, on one line and with the same lanes.
struct WarpStep {
    enum class Touch : std::uint8_t { None, Global, Shared };

    unsigned line = 0;
    std::uint32_t lanes = 0;
    unsigned instructions = 0;
    unsigned file = 0; ///< A place in LaunchTrace::files.

    // It has at most one access to memory.
    Touch touch = Touch::None;
    bool writes = false;
    unsigned bytes = 0;         ///< For each lane.
    std::uint32_t touching = 0; ///< The lanes that take part in it.
    int argument = -1;          ///< The buffer that the first of them is in, if it is an argument.
    std::uint64_t origin = 0;   ///< The address of that buffer.
    /// In bytes from the start of that buffer, or of shared memory.
    std::array<std::int64_t, 32> places{};
    Counts counts{}; ///< Of that access.
};

struct WarpTrace {
    static constexpr std::size_t mostSteps = 2'000;

    std::vector<WarpStep> steps;
    bool cut = false; ///< It went on after those.
};

/// What one launch did.
struct LaunchTrace {
    static constexpr unsigned mostBlocks = 4;

    unsigned sharedBytes = 0;
    unsigned residentBlocks = 0; ///< On one multiprocessor, by threads and shared memory.
    LaunchReport report{};
    std::vector<std::string> files{}; ///< The kernel's own is first.
    std::vector<WarpTrace> warps{};   ///< Of the first blocks, block by block.
};

/// A launch that was made through the CUDA calls: see DeviceModule::record().
struct RecordedLaunch : LaunchTrace {
    std::string ptx;    ///< The kernel's own body, without the functions that it calls.
    std::string source; ///< Empty unless it was compiled while the program ran.
};

} // namespace millrace::sim
