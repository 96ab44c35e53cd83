#pragma once

#include "kernels/device.h"
#include "pipeline/capture/capture.h"

namespace millrace {

/// History through one device at one batch size, one batch at a time: decoding, copies and every stage but
/// the sinks.
struct Heat {
    int32_t batchRows = 0;
    int64_t messages = 0;
    double messagesPerSecond = 0;
    double medianMillis = 0; ///< From a batch's raw bytes until the device has finished with it.
};

struct Contender {
    DeviceInfo device;
    std::vector<Heat> heats{}; ///< By batch size, smallest first.
    std::string refusal{};     ///< Why it was not measured, as a sentence.
};

/// Opens a device by its kind, or throws DeviceError.
using DeviceOpener = std::function<std::shared_ptr<Device>(const std::string& kind)>;

struct RaceOptions {
    std::filesystem::path folder{};
    DeviceOpener open{}; ///< openDevice() by default.
    std::chrono::milliseconds heatTime{500};
    /// Is given the results so far, and the share that is done.
    std::function<void(const std::vector<Contender>&, double share)> progress{};
    std::stop_token stop{};
};

/// Measures the CPU and the GPU, at batch sizes from 1 up to what history holds. Whatever would be simulated
/// is refused. Throws if a stage fails, and once `stop` is set.
std::vector<Contender> raceDevices(const Capture& capture, const RaceOptions& options);

/// A sentence or two on which is faster where.
std::string raceVerdict(const std::vector<Contender>& contenders);

} // namespace millrace
