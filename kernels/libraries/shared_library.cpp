#include "kernels/libraries/shared_library.h"

#include "kernels/device.h"

#include <dlfcn.h>

namespace millrace {

SharedLibrary::SharedLibrary(const std::string& folder, const std::string& file, const std::string& purpose,
                             const std::string& advice)
    : handle_(dlopen((folder + "/" + file).c_str(), RTLD_NOW | RTLD_LOCAL)),
      complaint_(purpose + ", but " + file + " is neither in " + folder + " nor on the library path. " +
                 advice) {
    if (handle_ == nullptr)
        handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* SharedLibrary::symbol(const char* name) const {
    void* found = loaded() ? dlsym(handle_, name) : nullptr;
    if (found == nullptr)
        throw DeviceError(loaded() ? "A library is too old: it has no " + std::string(name) + "."
                                   : complaint_);
    return found;
}

} // namespace millrace
