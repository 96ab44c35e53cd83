#pragma once

#include "pipeline/kernel/user_kernel.h"

#include <span>

namespace millrace {

/// One traced launch on the simulator, and the rows that it worked on.
struct Inspection {
    /// Memory that holds a column.
    struct Memory {
        std::string name;
        uint64_t address = 0;
        uint64_t bytes = 0;
        uint64_t rowBytes = 0; ///< 0 if a place in it does not tell the row.
        bool output = false;
    };

    sim::RecordedLaunch launch;
    std::string variant{}; ///< What else tells it from another run of that kernel, such as `stride = 8`.
    HostTable rows{};      ///< What came into the stage, and then any outputs.
    std::vector<Memory> memory{};
    std::vector<int32_t> threadRows{}; ///< For each lane of each traced warp. -1 where it is not known.
    std::optional<KernelError> fault{};
    std::string printed{};

    unsigned threads() const;
    uint64_t blocks() const;
    int warpsOfBlock() const { return static_cast<int>(threads() + 31) / 32; }
    /// The share of a multiprocessor's warps that it can fill, by its threads and shared memory.
    double occupancy() const;
    /// Null if the address is in none.
    const Memory* memoryAt(uint64_t address) const;
};

/// Runs the last of `sample`, the rows that a Kernel stage shows, for a few blocks. Takes a moment.
Inspection inspectKernel(const KernelLaunch& launch, const HostTable& sample);

/// Fills in `threadRows` of launches that followed one another. A thread has the row of the first output that
/// it writes or, failing that, of the first input that it reads. What it writes elsewhere passes its row on.
void findThreadRows(std::span<Inspection> launches);

} // namespace millrace
