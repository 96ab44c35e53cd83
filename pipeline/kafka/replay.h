#pragma once

#include "pipeline/files/file_source.h"

#include <filesystem>
#include <stop_token>

namespace millrace {

struct ReplayResult {
    int64_t confirmed = 0;
    /// Messages that were sent all the same, though the field was missing or unusable.
    int64_t withoutKey = 0;
    int64_t withoutTime = 0;
    int64_t skipped = 0;        ///< Rows that could not be made into a message.
    std::string firstSkipped{}; ///< Its place and the cause.
    bool stopped = false;
};

struct ReplayOptions {
    std::string keyField{};  ///< A dotted name. Empty for no key.
    std::string timeField{}; ///< Gives each record its time. Empty for the time of sending.
    double speed = 0;       ///< 1 keeps the pauses between those times, 10 is ten times faster, 0 makes none.
    int32_t partitions = 0; ///< See ProducerOptions::createPartitions.
    std::stop_token stop{}; ///< What was sent until then is still confirmed.
    std::function<void(const std::string&)> onNotice = [](const std::string&) {};
    TextFormat format = TextFormat::Auto;
    bool records = false; ///< Each line is a whole record, as `millrace tail` writes it.
    bool mayCreate = true;
    double rate = 0; ///< Messages a second, in place of `speed`. 0 makes no pauses.
    /// Called often. The share of the file is from 0 to 1, and 0 throughout for a pipe.
    std::function<void(int64_t confirmed, double share)> onProgress = [](int64_t, double) {};
};

/// What the first messages of a file show.
struct ReplayPreview {
    std::vector<std::string> fields;
    std::vector<std::string> timeFields; ///< Those that hold a date or a recent epoch number.
    std::string firstMessage;            ///< Its start, as it would be sent.
    bool table = false;
    bool records = false; ///< They suit ReplayOptions::records.
    std::vector<std::string> notices;
};

/// Throws an exception that names the cause if the file cannot be read.
ReplayPreview previewReplay(const std::filesystem::path& path, const std::stop_token& stop);

/// Sends each message of a file, as openFileSource() reads it, to a topic: JSON and text byte for byte, and
/// the rows of a table as JSON objects.
/// Throws std::invalid_argument, before anything is sent, if the file cannot be opened or its first messages
/// lack a field; and another exception if a message is not confirmed.
ReplayResult replayFile(const std::filesystem::path& path, const Connection& connection,
                        const std::string& topic, const ReplayOptions& options);

} // namespace millrace
