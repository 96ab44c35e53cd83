#pragma once

#include "pipeline/engine/source.h"

namespace millrace::files {

/// Whether it is a folder, or is named as a JPEG or PNG file.
bool holdsPictures(const std::filesystem::path& path);

/// Gives each JPEG and PNG file of a folder as a message, in the order of their names, where frame9 comes
/// before frame10. The key is the folder's name, so that the frames stay in one partition, and the header
/// `file` has the file's. Throws as a FileReader does.
std::unique_ptr<Source> openPictures(const std::filesystem::path& path, std::optional<int32_t> sample);

} // namespace millrace::files
