#pragma once

#include "kernels/cuda/runtime/context.h"

#include <unordered_map>

namespace millrace::cuda {

/// Generated kernels by their source. Beyond a few hundred, the one unused for longest is unloaded.
class KernelCache {
public:
    struct Unloader {
        Gpu* gpu;
        void operator()(cudaLibrary_t library) const;
    };

    struct Kernel {
        std::unique_ptr<std::remove_pointer_t<cudaLibrary_t>, Unloader> library;
        cudaKernel_t function = nullptr;
        uint64_t lastUse = 0;
        /// The text constants of its latest launch, end to end, which the next one is likely to need.
        std::string text;
        Buffer textOnDevice;
    };

    explicit KernelCache(const Context& context) : context_(context) {}

    /// Compiles on first use. The result is good until the next call. With an `entry`, the source is a
    /// user's.
    Kernel& find(const std::string& source, const std::string& entry = {});

private:
    Kernel load(const std::string& source, const std::string& entry) const;

    const Context& context_;
    std::unordered_map<std::string, Kernel> kernels_;
    uint64_t uses_ = 0;
};

} // namespace millrace::cuda
