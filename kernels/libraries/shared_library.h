#pragma once

#include <string>

namespace millrace {

/// A library that is loaded from the user's machine, and never unloaded.
class SharedLibrary {
public:
    /// Looks where findLibrary() does. `folder` is where the build found it. `purpose` starts a
    /// sentence, such as "A spectrum on the GPU needs cuFFT", and `advice` is one.
    SharedLibrary(const std::string& folder, const std::string& file, const std::string& purpose,
                  const std::string& advice);

    bool loaded() const { return handle_ != nullptr; }
    /// Throws a DeviceError that says what to install.
    void* symbol(const char* name) const;

private:
    void* handle_;
    std::string complaint_;
};

} // namespace millrace

/// A function of `library`, with the type that its header declares.
#define MILLRACE_FUNCTION(library, function)                                                                 \
    reinterpret_cast<decltype(&(function))>((library).symbol(#function))
