#pragma once

#include "pipeline/formats/writing/patience.h"

#include <filesystem>
#include <string_view>

namespace millrace {

/// A file, or standard output for `-`. Every failure throws an exception that names the file and the cause.
class OutputFile {
public:
    enum class Mode : uint8_t {
        Replace,
        New,         ///< Fails if there is such a file.
        AppendLines, ///< If the file's last line was cut short, what is written starts on a new one.
    };

    /// A named pipe is waited for until it has a reader.
    explicit OutputFile(std::filesystem::path path, Patience patience = {}, Mode mode = Mode::Replace);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Hands the text to the system at once, so that a reader of a live run sees whole rows. If that fails,
    /// a file keeps none of it.
    void write(std::string_view text);
    /// Waits until the disk has all that was written.
    void sync();
    void close();

    const std::filesystem::path& path() const { return path_; }

private:
    void open(Mode mode);
    void writeToFile(std::string_view text);
    void writeToStream(std::string_view text);
    void takeBack(size_t bytes) const;
    /// Throws once the patience is at its end.
    void endure(const std::string& cause);
    std::string name() const;
    [[noreturn]] void fail(int error) const;

    std::filesystem::path path_;
    Patience patience_;
    int descriptor_ = -1;
    bool regular_ = false;
    size_t unsent_ = 0; ///< Bytes since the last write-back began.
};

/// As an error would name it.
std::string outputName(const std::filesystem::path& path);
/// Reads back a file that was written, a megabyte at a time.
void readBlocks(const std::filesystem::path& path, const std::function<void(std::string_view)>& take);
/// Makes an empty file whose name starts with `stem`.
std::filesystem::path makeDraft(const std::filesystem::path& stem);
/// Standard output, a pipe or a device, which cannot be rewritten.
bool isStream(const std::filesystem::path& path);

} // namespace millrace
