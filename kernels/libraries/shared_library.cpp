#include "kernels/libraries/shared_library.h"

#include "kernels/device.h"
#include "kernels/libraries/library_places.h"

#include <dlfcn.h>

namespace millrace {

SharedLibrary::SharedLibrary(const std::string& folder, const std::string& file, const std::string& purpose,
                             const std::string& advice)
    : handle_(dlopen(findLibrary(folder, file).c_str(), RTLD_NOW | RTLD_LOCAL)),
      complaint_(purpose + ", but " + file + " was not found. " + advice) {}

void* SharedLibrary::symbol(const char* name) const {
    void* found = loaded() ? dlsym(handle_, name) : nullptr;
    if (found == nullptr)
        throw DeviceError(loaded() ? "A library is too old: it has no " + std::string(name) + "."
                                   : complaint_);
    return found;
}

} // namespace millrace
