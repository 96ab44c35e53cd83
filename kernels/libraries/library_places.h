#pragma once

#include <filesystem>
#include <string>

// Where the libraries that are loaded on first use may be.

namespace millrace {

/// Where pip puts NVIDIA's libraries for this user: millrace/cuda in $XDG_DATA_HOME, or in ~/.local/share.
std::filesystem::path userLibraryFolder();

/// Looks in `builtWith` (which may be empty), in lib/ beside the program, and then among the user's. Gives
/// the bare `file` if it is in none of them, which leaves it to the loader's path.
std::filesystem::path findLibrary(const std::string& builtWith, const std::string& file);

/// The command that installs NVRTC for this user, and with `all` cuDNN, cuBLAS and cuFFT too.
/// `runtimeVersion` is CUDA's, as in 12090.
std::string installCommand(int runtimeVersion, bool all);

} // namespace millrace
