#include "kernels/libraries/library_places.h"

#include <cstdlib>
#include <vector>

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::string forShell(const std::string& word) {
    if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") ==
        std::string::npos)
        return word;
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

} // namespace

fs::path userLibraryFolder() {
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    return (data != nullptr && data[0] == '/' ? fs::path(data)
                                              : fs::path(home != nullptr ? home : "/") / ".local/share") /
           "millrace/cuda";
}

fs::path findLibrary(const std::string& builtWith, const std::string& file) {
    std::error_code ignored;
    std::vector<fs::path> folders{builtWith,
                                  fs::read_symlink("/proc/self/exe", ignored).parent_path() / "lib"};
    for (const auto& package : fs::directory_iterator(userLibraryFolder() / "nvidia", ignored))
        folders.push_back(package.path() / "lib");
    for (const fs::path& folder : folders)
        if (folder.is_absolute() && fs::exists(folder / file, ignored))
            return folder / file;
    return file;
}

std::string installCommand(int runtimeVersion, bool all) {
    const std::string major = std::to_string(runtimeVersion / 1000);
    const std::string release = major + "." + std::to_string(runtimeVersion / 10 % 100);
    // From CUDA 13 on, only cuDNN has the major version in its package's name.
    const std::string suffix = major == "12" ? "-cu12" : "";
    std::string command = "python3 -m pip install --upgrade --target " + forShell(userLibraryFolder()) +
                          " 'nvidia-cuda-nvrtc" + suffix + "==" + release + ".*'";
    if (all)
        command += " 'nvidia-cudnn-cu" + major + "==9.*' 'nvidia-cublas" + suffix + "==" + major +
                   ".*' nvidia-cufft" + suffix;
    return command;
}

} // namespace millrace
