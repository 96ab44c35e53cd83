#include "pipeline/browse/browser.h"
#include "pipeline/browse/export/message_columns.h"
#include "pipeline/formats/writing/output_file.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <random>

namespace millrace {
namespace {

constexpr size_t bytesAtATime = 4 << 20;

/// A file beside the target, which takes its place only once it is complete.
class Draft {
public:
    explicit Draft(std::filesystem::path target) : target_(std::move(target)), path_(target_) {
        path_ += fmt::format(".{:08x}.part", std::random_device()());
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    void finish() const {
        std::error_code error;
        std::filesystem::rename(path_, target_, error);
        if (error)
            throw std::runtime_error(fmt::format("Cannot write {}: {}.", target_.string(), error.message()));
    }

    /// An error about the draft, with the name that the user knows.
    std::string aboutTarget(std::string text) const {
        if (const size_t at = text.find(path_.string()); at != std::string::npos)
            text.replace(at, path_.string().size(), target_.string());
        return text;
    }

private:
    std::filesystem::path target_;
    std::filesystem::path path_;
};

struct Export {
    const MessageList& messages;
    const std::stop_token& stop;
    const std::function<void(int64_t)>& onProgress;

    /// `add` returns whether it is time to `write`.
    template <class Add, class Write>
    void each(Add add, Write write) const {
        for (int64_t row = messages.size() - 1; row >= 0; --row) {
            kafka::throwIfStopped(stop);
            if (!add(messages.at(row)) && row > 0)
                continue;
            write();
            if (onProgress)
                onProgress(messages.size() - row);
        }
    }

    void asLines(const std::filesystem::path& path) const {
        OutputFile file(path);
        browse::RecordJson records;
        std::string text;
        each(
            [&](const MessageRef& message) {
                records.appendLine(text, *message.batch, message.row);
                return text.size() >= bytesAtATime;
            },
            [&] { file.write(std::exchange(text, {})); });
        file.close();
    }

    void asTable(RowWriter& writer) const {
        browse::MessageColumns columns;
        for (int64_t row = messages.size() - 1; row >= 0; --row) {
            kafka::throwIfStopped(stop);
            columns.survey(messages.at(row));
        }
        if (messages.size() == 0)
            writer.write(columns.take());
        each(
            [&](const MessageRef& message) {
                columns.add(message);
                return columns.bytes() >= bytesAtATime;
            },
            [&] { writer.write(columns.take()); });
        writer.close();
    }
};

} // namespace

void exportMessages(const MessageList& messages, const std::filesystem::path& path,
                    const std::stop_token& stop, const std::function<void(int64_t written)>& onProgress) {
    const std::string extension = lowerCase(path.extension().string());
    const Export job{messages, stop, onProgress};
    const Draft draft(path);
    try {
        if (extension == ".csv")
            job.asTable(*makeCsvWriter(draft.path(), false, true));
        else if (extension == ".parquet")
            job.asTable(*makeParquetWriter(draft.path()));
        else if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json")
            job.asLines(draft.path());
        else
            throw std::invalid_argument(
                fmt::format("The name {} does not tell the format. End it in .jsonl, .csv or .parquet.",
                            path.filename().string()));
        kafka::throwIfStopped(stop);
    } catch (const kafka::Stopped&) {
        return;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(draft.aboutTarget(error.what()));
    }
    draft.finish();
}

} // namespace millrace
