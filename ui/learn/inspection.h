#pragma once

#include "pipeline/kernel/user_kernel.h"

#include <QString>

namespace millrace {

/// One traced run of a kernel on the simulator.
struct Inspection {
    /// Runs the last of `sample`, the rows that a Kernel stage shows, for a few blocks. Takes a moment.
    Inspection(KernelLaunch launch, const HostTable& sample);

    int warpsOfBlock() const { return static_cast<int>(launch.threads + 31) / 32; }
    /// The row that a lane of that warp has, which may be past the last. -1 if the block has no such thread.
    int rowOf(int warp, int lane) const;
    /// Such as `Block 1, thread 5: partition 0, offset 77, x = 1.5, y = 3`.
    QString describeThread(int warp, int lane) const;
    /// The launch's shape, occupancy and counters.
    QString summary() const;

    KernelLaunch launch;
    HostTable rows;
    sim::Sandbox run;
    std::optional<KernelError> fault;
    HostTable outputs;
};

} // namespace millrace
