#pragma once

#include "kernels/cuda/runtime/context.h"
#include "kernels/kernel_host.h"

namespace millrace::cuda {

/// Loads NVRTC. Such as "12.9", or empty if it is missing.
std::string loadedNvrtcVersion();

/// What cudaLibraryLoadData() takes. `source` sees fused.cuh and all of kernels/rows/sql/ without including
/// them. Needs no GPU. Throws DeviceError.
std::string compile(const std::string& source, int capability, CodeFormat format);
/// The same for a user's source, which sees none of our headers and may have errors.
CompiledKernel compileKernel(const std::string& source, int capability, CodeFormat format);

} // namespace millrace::cuda
