#pragma once

#include "pipeline/capture/capture.h"
#include "pipeline/inspect/inspection.h"

namespace millrace {

/// What a stage has a GPU do for one batch.
struct StageKernels {
    static constexpr int32_t mostRows = 256;

    std::vector<Inspection> launches; ///< In order.
    int32_t rows = 0;
    bool onHost = false;      ///< It runs on the CPU, whatever the device.
    bool usesLibrary = false; ///< It also calls a library, whose kernels cannot be looked into.
    bool cut = false;         ///< It launched more than these.
};

/// Computes the latest rows that reach the stage on the CPU, and then runs it on the simulator, from a fresh
/// state to its end, with those as its one batch. With `upTo`, only that many of the capture's messages
/// count. Throws an exception that names the cause, also once `stop` is set.
StageKernels inspectStage(const Capture& capture, const std::string& id, const std::filesystem::path& folder,
                          std::optional<int64_t> upTo = {}, const std::stop_token& stop = {});

} // namespace millrace
