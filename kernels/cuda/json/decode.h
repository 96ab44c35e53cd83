#pragma once

#include "kernels/cuda/runtime/context.h"
#include "kernels/device.h"

namespace millrace::cuda {

/// See Device.
Table decodeJson(const Context& context, const json::Job& job);

} // namespace millrace::cuda
