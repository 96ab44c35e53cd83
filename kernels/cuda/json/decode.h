#pragma once

#include "kernels/cuda/runtime/context.h"
#include "kernels/json/scan_queue.h"

namespace millrace::cuda {

/// See Device.
Table decodeJson(const Context& context, const json::Job& job);
/// See json::ScanQueue.
std::unique_ptr<json::QueuedScan> queueScan(const Context& context, const json::Job& job);

} // namespace millrace::cuda
