#pragma once

#include "kernels/cpu/memory.h"
#include "kernels/device.h"

namespace millrace::cpu {

/// See Device. It works on the calling thread alone.
Table decodeJson(const json::Job& job, const Memory& memory);

} // namespace millrace::cpu
