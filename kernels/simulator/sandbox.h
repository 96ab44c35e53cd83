#pragma once

#include "kernels/simulator/control.h"

namespace millrace::sim {

/// A stretch of one warp's run, on one line and with the same lanes.
struct WarpStep {
    enum class Touch : std::uint8_t { None, Global, Shared };

    unsigned line = 0;
    std::uint32_t lanes = 0;
    unsigned instructions = 0;

    // It has at most one access to memory.
    Touch touch = Touch::None;
    bool writes = false;
    unsigned bytes = 0;         ///< For each lane.
    std::uint32_t touching = 0; ///< The lanes that take part in it.
    int argument = -1;          ///< The buffer that the first of them is in, if it is an argument.
    /// In bytes from the start of that buffer, or of shared memory.
    std::array<std::int64_t, 32> places{};
    Counts counts{}; ///< Of that access.
};

struct WarpTrace {
    static constexpr std::size_t mostSteps = 2'000;

    std::vector<WarpStep> steps;
    bool cut = false; ///< It went on after those.
};

/// One launch on a machine of its own, which shares nothing with the CUDA calls: a fault breaks no device.
struct Sandbox {
    struct Argument {
        std::string bytes;
        bool buffer = false; ///< The kernel gets a pointer, and `bytes` is what it leaves there.
    };

    std::string ptx;
    std::string entry;
    unsigned blocks = 1;
    unsigned threads = 1;
    std::vector<Argument> arguments{};
    std::uint64_t endlessAfter = 10'000'000; ///< As in Settings.
    bool detectRaces = false;
    bool traces = false; ///< Fills in `report` and `warps`, also after a fault.

    std::string fault{}; ///< Empty if the kernel ran to its end.
    std::string printed{};
    unsigned sharedBytes = 0;
    unsigned residentBlocks = 0; ///< On one multiprocessor, by threads and shared memory.
    LaunchReport report{};
    std::vector<WarpTrace> warps{}; ///< Block by block.
};

/// Thread-safe. A program reaches it through DeviceModule::interpret().
void runSandbox(Sandbox& sandbox);

} // namespace millrace::sim
