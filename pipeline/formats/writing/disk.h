// What keeps the end of a large file from taking seconds.
#pragma once

#include <filesystem>

namespace millrace {

/// Has the system begin to put what was written on the disk, once it has done so with the last lot. Otherwise
/// closing, renaming or saving the settings may have gigabytes to wait for.
void startWriteBack(int descriptor);

/// Ignores failures. A large file goes a moment later, even if the program has exited by then.
void removeSoon(const std::filesystem::path& path);

/// Renames `from` to `to`, and removes the file that was there as removeSoon() does.
void replaceSoon(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace millrace
