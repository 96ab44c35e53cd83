#pragma once

#include "kernels/simulator/machine/memory.h"
#include "kernels/simulator/machine/races.h"
#include "kernels/simulator/machine/warp.h"

#include <functional>
#include <set>

namespace millrace::sim {

class Tracer;

using Dimensions = std::array<unsigned, 3>;

/// The limits of compute capability 7.5.
namespace limit {
inline constexpr unsigned threadsPerBlock = 1024;
inline constexpr Dimensions block{1024, 1024, 64};
inline constexpr Dimensions grid{0x7FFFFFFF, 65535, 65535};
inline constexpr unsigned sharedBytes = 48 << 10;
inline constexpr unsigned sharedBytesOptIn = 64 << 10;
inline constexpr unsigned blocksPerMultiprocessor = 16;
inline constexpr unsigned barriers = 16;
} // namespace limit

struct Shape {
    Dimensions grid{}, block{};
    std::uint32_t dynamicSharedBytes = 0;
    /// Stack for each thread beyond what calls without recursion need.
    std::uint32_t recursionBytes = 0;
    unsigned multiprocessors = 1;

    unsigned threads() const { return block[0] * block[1] * block[2]; }
};

/// As "(x,y,z)".
std::string coordinates(const Dimensions& values);

/// How many blocks one multiprocessor holds at a time.
unsigned occupancy(unsigned threads, std::uint64_t sharedBytes);

/// A kernel's name without its result type, parameters and long template arguments.
std::string shortName(std::string_view demangled);

struct Barrier {
    struct Waiter {
        Warp* warp;
        Mask lanes;
        const Instruction* instruction;
    };
    std::vector<Waiter> waiters;
    unsigned arrived = 0;
    /// 0 stands for every thread of the block.
    unsigned expected = 0;
    unsigned votes = 0;
};

struct Block {
    explicit Block(Launch& launch);
    void start(std::uint64_t number);
    void threadsExited(unsigned count);
    /// Releases the barrier's threads if all that it expects have arrived.
    void tryRelease(Barrier& barrier);

    Launch& launch;
    Dimensions index{};
    unsigned multiprocessor = 0;
    unsigned liveThreads = 0;
    std::deque<Warp> warps;
    std::vector<std::byte> shared;
    std::array<Barrier, limit::barriers> barriers;
    std::unique_ptr<RaceDetector> races;
};

/// One run of a kernel. The caller fills in the fields up to `warn`.
struct Launch {
    const Program& program;
    Shape shape;
    std::span<std::byte> arguments;
    Memory& memory;
    const Settings& settings;
    Random& random;
    std::function<void(const Finding&)> warn;

    /// Runs every block, or throws the first Fault.
    void run();
    /// Reports what hardware often lets pass: a fault or one warning for each line, as the settings say.
    void hazard(Problem problem, const Warp& warp, unsigned lane, const std::string& what);
    std::string line(std::uint32_t pc) const;

    std::string* printed = nullptr; ///< Takes the start of what it prints, in place of standard output.
    Tracer* tracer = nullptr;       ///< Only with Settings::count.

    /// Program::shared, with the size of dynamic shared memory filled in.
    std::vector<SharedVariable> shared;
    /// For each instruction: the region that it touched last, and its counters if they are kept.
    std::vector<Region> recentRegions;
    std::vector<Counts> counters;
    std::uint64_t instructions = 0;
    std::set<std::pair<Problem, ptx::Location>> warned;
};

} // namespace millrace::sim
