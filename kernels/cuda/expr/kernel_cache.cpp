#include "kernels/cuda/expr/kernel_cache.h"

#include "kernels/cuda/expr/nvrtc.h"

#include <algorithm>
#include <stdexcept>

namespace millrace::cuda {

constexpr size_t mostKernels = 512;

void KernelCache::Unloader::operator()(cudaLibrary_t library) const {
    gpu->note(cudaLibraryUnload(library), "unloading an expression");
}

KernelCache::Kernel& KernelCache::find(const std::string& source, const std::string& entry) {
    auto found = kernels_.find(source);
    if (found == kernels_.end()) {
        if (kernels_.size() >= mostKernels) {
            context_.wait();
            kernels_.erase(
                std::ranges::min_element(kernels_, {}, [](auto& entry) { return entry.second.lastUse; }));
        }
        found = kernels_.emplace(source, load(source, entry)).first;
    }
    found->second.lastUse = ++uses_;
    return found->second;
}

KernelCache::Kernel KernelCache::load(const std::string& source, const std::string& entry) const {
    const auto [code, log] =
        entry.empty() ? CompiledKernel{compile(source, context_.capability(), context_.codeFormat())}
                      : compileKernel(source, context_.capability(), context_.codeFormat());
    if (code.empty())
        throw std::invalid_argument("It does not compile for this GPU. " + log);
    cudaLibrary_t library = nullptr;
    context_.check(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                   "loading an expression");
    Kernel kernel{.library = {library, Unloader{&context_.gpu()}}};
    context_.check(
        cudaLibraryGetKernel(&kernel.function, library, entry.empty() ? "evaluate" : entry.c_str()),
        "loading an expression");
    return kernel;
}

} // namespace millrace::cuda
