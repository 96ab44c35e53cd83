#pragma once

#include "kernels/simulator/trace.h"

namespace millrace::sim {

/// One launch on a machine of its own, which shares nothing with the CUDA calls: a fault breaks no device.
struct Sandbox : LaunchTrace {
    struct Argument {
        std::string bytes;
        bool buffer = false;       ///< The kernel gets a pointer, and `bytes` is what it leaves there.
        std::uint64_t address = 0; ///< Set by the run, for a buffer.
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
};

/// Thread-safe. A program reaches it through DeviceModule::interpret().
void runSandbox(Sandbox& sandbox);

} // namespace millrace::sim
