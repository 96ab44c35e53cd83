#pragma once

#include "kernels/selftest/json_inputs.h"

namespace millrace::selftest {

/// The columns that wholePath() decodes.
json::Layout readingsLayout();

/// From batches of sensorReadings() in host memory to the count and mean of those above 70 degrees, in order
/// of minute and sensor. As in the engine, other threads decode ahead of the one that drives the device.
HostTable wholePath(Device& device, std::span<const JsonMessages> batches);

} // namespace millrace::selftest
