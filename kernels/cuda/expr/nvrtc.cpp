#include "kernels/cuda/expr/nvrtc.h"

#include "kernels/device.h"
#include "kernels/libraries/library_places.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace millrace::cuda {
namespace {

struct Header {
    const char* name;
    const char* text;
};

constexpr Header headers[] = {
#include "embedded_headers.inc"
};

std::string libraryName() {
    return "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
}

/// Null if it is missing, and then it is looked for again the next time. Never unloaded.
void* library() {
    static std::atomic<void*> handle = nullptr;
    if (handle != nullptr)
        return handle;
    constexpr int flags = RTLD_NOW | RTLD_LOCAL;
    // NVRTC asks for this by its bare name, which fails unless the toolkit is on the loader's path.
    const std::string builtins = "libnvrtc-builtins.so." + std::to_string(CUDART_VERSION / 1000) + "." +
                                 std::to_string(CUDART_VERSION / 10 % 100);
    dlopen(findLibrary(MILLRACE_NVRTC_FOLDER, builtins).c_str(), flags);
    return handle = dlopen(findLibrary(MILLRACE_NVRTC_FOLDER, libraryName()).c_str(), flags);
}

void* symbol(const char* name) {
    if (library() == nullptr)
        throw DeviceError("Expressions and kernels need NVRTC, but " + libraryName() +
                          " was not found. Install it with: " + installCommand(CUDART_VERSION, false));
    void* found = dlsym(library(), name);
    if (found == nullptr)
        throw DeviceError(libraryName() + " has no " + name + ".");
    return found;
}

#define NVRTC(function) reinterpret_cast<decltype(&(function))>(symbol(#function))

void check(nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
        throw DeviceError(std::string("NVRTC failed: ") + NVRTC(nvrtcGetErrorString)(result) + ".");
}

/// The newest architecture that NVRTC knows and that is not newer than the GPU.
int nearestArchitecture(int capability) {
    int count = 0;
    check(NVRTC(nvrtcGetNumSupportedArchs)(&count));
    std::vector<int> known(count);
    check(NVRTC(nvrtcGetSupportedArchs)(known.data()));
    std::erase_if(known, [&](int architecture) { return architecture > capability; });
    return known.empty() ? capability : std::ranges::max(known);
}

class Compilation {
public:
    explicit Compilation(const std::string& source) {
        std::vector<const char*> names;
        std::vector<const char*> texts;
        std::string includes;
        for (const auto& [name, text] : headers) {
            names.push_back(name);
            texts.push_back(text);
            if (const std::string path = name;
                path.starts_with("kernels/rows/sql/") || path.ends_with(".cuh"))
                includes += "#include \"" + path + "\"\n";
        }
        check(NVRTC(nvrtcCreateProgram)(&program_, (includes + "#line 1\n" + source).c_str(), "expression.cu",
                                        static_cast<int>(names.size()), texts.data(), names.data()));
    }
    Compilation(const std::string& source, const char* name) {
        check(NVRTC(nvrtcCreateProgram)(&program_, source.c_str(), name, 0, nullptr, nullptr));
    }
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;
    ~Compilation() { destroy_(&program_); }

    CompiledKernel run(int capability, CodeFormat format) {
        // A GPU that is newer than NVRTC has a newer driver too, which can translate its PTX.
        const int nearest = nearestArchitecture(capability);
        const bool machineCode = format == CodeFormat::MachineCode && nearest == capability;
        const std::string architecture =
            (machineCode ? "--gpu-architecture=sm_" : "--gpu-architecture=compute_") +
            std::to_string(nearest);
        const char* options[] = {architecture.c_str(), "--std=c++20", "--fmad=false", "--generate-line-info"};
        const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program_, std::size(options), options);
        std::string log = fetch(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog));
        log.resize(std::strlen(log.c_str()));
        if (result != NVRTC_SUCCESS)
            return {{}, log.empty() ? NVRTC(nvrtcGetErrorString)(result) : log};
        return {machineCode ? fetch(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN))
                            : fetch(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)),
                log};
    }

private:
    std::string fetch(decltype(&nvrtcGetPTXSize) getSize, decltype(&nvrtcGetPTX) get) const {
        size_t size = 0;
        check(getSize(program_, &size));
        std::string bytes(size, '\0');
        check(get(program_, bytes.data()));
        return bytes;
    }

    decltype(&nvrtcDestroyProgram) destroy_ = NVRTC(nvrtcDestroyProgram);
    nvrtcProgram program_ = nullptr;
};

} // namespace

std::string loadedNvrtcVersion() {
    int major = 0;
    int minor = 0;
    if (library() == nullptr || NVRTC(nvrtcVersion)(&major, &minor) != NVRTC_SUCCESS)
        return {};
    return std::to_string(major) + "." + std::to_string(minor);
}

std::string compile(const std::string& source, int capability, CodeFormat format) {
    CompiledKernel compiled = Compilation(source).run(capability, format);
    if (compiled.code.empty())
        throw DeviceError("NVRTC could not compile an expression: " + compiled.log);
    return std::move(compiled.code);
}

CompiledKernel compileKernel(const std::string& source, int capability, CodeFormat format) {
    return Compilation(source, "kernel.cu").run(capability, format);
}

} // namespace millrace::cuda
