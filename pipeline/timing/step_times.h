#pragma once

#include "pipeline/plan/planner.h"
#include "pipeline/timing/timeline.h"

namespace millrace {

/// When one stage took one step.
struct StageTime {
    const PlannedStage* stage = nullptr;
    int64_t hostBegan = 0;
    int64_t hostEnded = 0;
    Marker began{}; ///< Null for a stage on the host.
    Marker ended{};
    int64_t rows = 0;
    bool simulated = false; ///< As in SimulatingState.
};

/// The state of a stage that may call on the simulator, whatever the device.
struct SimulatingState : StageState {
    bool simulated = false; ///< It has done so in this step, whose time is therefore not the device's.
};

/// Has the device note its copies from now on if the timeline is awake, so that a run's first batch has its
/// own.
void beginNoting(const Timeline& timeline, Device& device);
/// Adds one step's stages, and the device's copies since the last, to the timeline. Waits for the device
/// while the timeline is awake.
void noteStep(Timeline& timeline, Device& device, std::span<const StageTime> stages, int64_t batch);

} // namespace millrace
