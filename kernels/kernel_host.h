#pragma once

#include <span>
#include <string>

namespace millrace {

/// What NVRTC made of a kernel that a user wrote. Its lines are those of `kernel.cu`.
struct CompiledKernel {
    std::string code; ///< Empty if it has errors.
    std::string log;
};

/// A Device that is also this can run CUDA C++ itself.
class KernelHost {
public:
    virtual ~KernelHost() = default;

    /// Compiles `source` on first use, and enqueues its kernel `entry`. `arguments` points at each one's
    /// value. Throws std::invalid_argument if the GPU has too few registers for such a block. A kernel that
    /// faults breaks the device.
    virtual void launch(const std::string& source, const std::string& entry, unsigned blocks,
                        unsigned threads, std::span<void*> arguments) = 0;
};

} // namespace millrace
