#pragma once

#include <span>

namespace millrace {

/// A kernel to start from. Each reads `x` and writes `y`.
struct KernelTemplate {
    const char* name;
    const char* source;
};

std::span<const KernelTemplate> kernelTemplates();

} // namespace millrace
