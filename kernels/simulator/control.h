#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace millrace::sim {

/// Each field starts from the MILLRACE_SIM_* variable named beside it.
struct Settings {
    /// SEED. Seed 0 runs every stream at once and warps in order; seed 1 defers every stream.
    std::uint64_t seed = 1;
    /// MEMORY, in bytes.
    std::uint64_t memoryBytes = std::uint64_t{4} << 30;
    /// FAIL_ALLOCATION: the Nth allocation from now fails. 0 is none.
    std::uint64_t failAllocation = 0;
    /// FAIL_LAUNCH: the Nth launch from now fails as a broken device would. 0 is none.
    std::uint64_t failLaunch = 0;
    /// ENDLESS: a kernel is endless after this many warp instructions in which no warp finished.
    std::uint64_t endlessAfter = 500'000'000;
    /// RACES: look for races on shared memory.
    bool detectRaces = false;
    /// HAZARDS_FAIL: races, and barriers that some threads exit before, stop the kernel. Otherwise they warn.
    bool hazardsFail = true;
    /// COUNTERS: keep a LaunchReport for each launch.
    bool count = false;
};

enum class Problem {
    OutOfBounds,
    Misaligned,
    Freed,
    LaunchLimit,
    DivergentBarrier,
    Race,
    Endless,
    Assertion,
    Trap,
    Unsupported,
    BadCall,
    Injected,
};

struct Finding {
    Problem problem;
    /// A whole sentence. Inside a kernel it ends with the kernel, source line, block and thread.
    std::string text;
    /// Whether a CUDA call failed because of it.
    bool error = true;
};

/// Modelled from PTX, not measured. Instructions and requests are counted once a warp.
struct Counts {
    std::uint64_t instructions = 0;
    std::uint64_t activeLanes = 0;
    std::uint64_t divergentBranches = 0;
    std::uint64_t globalRequests = 0;
    /// Distinct 32-byte sectors, summed over the global requests.
    std::uint64_t sectors = 0;
    std::uint64_t sharedRequests = 0;
    /// Extra passes over the banks: a 32-way conflict adds 31.
    std::uint64_t bankConflicts = 0;
    /// The most words that one request wanted from one bank: 1 is free of conflicts.
    std::uint64_t worstBankWays = 0;
    /// Counted once a thread.
    std::uint64_t atomics = 0;

    bool operator==(const Counts&) const = default;
};

struct LineCounts {
    std::string file;
    unsigned line = 0;
    Counts counts;

    bool operator==(const LineCounts&) const = default;
};

struct LaunchReport {
    std::string kernel;
    std::array<unsigned, 3> grid{};
    std::array<unsigned, 3> block{};
    Counts total;
    /// Ordered by file and line.
    std::vector<LineCounts> lines;
};

struct KernelUse {
    /// Demangled.
    std::string name;
    std::uint64_t launches = 0;
};

/// What the host has asked of the runtime since the process began.
struct HostCalls {
    std::uint64_t launches = 0;
    /// Of device memory, and of pinned memory.
    std::uint64_t allocations = 0;
    /// Those that had a kernel or a copy to wait for, which only a deferred stream has.
    std::uint64_t waits = 0;
};

/// Steers the simulator from outside the CUDA API. Every function is thread-safe.
class Control {
public:
    virtual Settings settings() = 0;
    /// Finishes queued work first, and restarts the random sequence and the counts towards injected failures.
    virtual void configure(const Settings& settings) = 0;
    /// Makes the device usable again after a fault. Memory is kept.
    virtual void clearFault() = 0;
    virtual std::vector<Finding> takeFindings() = 0;
    /// The latest launches that ran with `Settings::count`.
    virtual std::vector<LaunchReport> takeLaunches() = 0;
    /// Every kernel that the linked objects registered. Kernels loaded at run time are not among them.
    virtual std::vector<KernelUse> kernels() = 0;
    virtual HostCalls hostCalls() = 0;

protected:
    ~Control() = default;
};

/// The name to give dlsym() in a module that contains the simulator.
inline constexpr const char* controlSymbol = "millraceSimulatorControl";

} // namespace millrace::sim

extern "C" __attribute__((visibility("default"))) millrace::sim::Control* millraceSimulatorControl();
