#include "pipeline/files/file_source.h"

#include "pipeline/files/file_reader.h"
#include "pipeline/files/picture_folder.h"
#include "pipeline/formats/reading/message_formats.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <utility>

namespace millrace::files {
namespace {

class FileSource final : public Source {
public:
    FileSource(const std::filesystem::path& path, const SourceContext& context, TextFormat format)
        : name_(path.string()), topic_(path.filename().string()), left_(context.sample),
          input_(context.folder / path, context.stop),
          reader_(openReader(input_, context.folder / path, format)) {
        if (reader_->schema)
            formats_ = std::make_shared<const MessageFormats>(
                FormatOptions{.unwrap = false, .valueSchema = reader_->schema});
        else if (format == TextFormat::Text)
            formats_ = std::make_shared<const MessageFormats>(FormatOptions{.value = Encoding::Text});
    }

    void read(RawBatch& batch, const ReadLimits& limits) override {
        batch.topic = topic_;
        batch.formats = formats_;
        const auto deadline = std::chrono::steady_clock::now() + limits.wait;
        for (bool first = true; !fill(batch, limits) && !atEnd_ && !input_.stopped(); first = false) {
            // A file on a disk gives the same batches on every run. Only a pipe has reason to close one
            // early.
            if (!first && input_.isPipe() && std::chrono::steady_clock::now() >= deadline)
                break;
            if (const std::string& failure = damage_.empty() ? input_.failure() : damage_; !failure.empty()) {
                // Every whole message before the fault is delivered first.
                if (batch.size() > 0)
                    break;
                const std::string place = fmt::format(" beyond {} {}", reader_->unit(), reader_->number());
                throw std::runtime_error(
                    fmt::format("Cannot read {}{}. {}", name_, reader_->number() > 0 ? place : "", failure));
            }
            input_.readBlock();
        }

        batch.finished = atEnd_ || left_ == 0;
        for (const std::string& notice : std::exchange(reader_->notices, {}))
            batch.notices.push_back(fmt::format("{}: {}", name_, notice));
        int64_t position = input_.position();
        if (const auto share = reader_->progress(); share && !input_.isPipe())
            position = static_cast<int64_t>(*share * static_cast<double>(input_.size()));
        batch.partitions.push_back({0, position, input_.size(), atEnd_, batch.finished});
    }

private:
    /// Adds the messages at hand, and says whether the batch is full.
    bool fill(RawBatch& batch, const ReadLimits& limits) {
        std::string_view rest = input_.text();
        const bool last = input_.ended() || reader_->progress();
        bool full = left_ == 0;
        try {
            while (!full && damage_.empty()) {
                const auto message = reader_->take(rest, last);
                atEnd_ = !message && last;
                if (!message)
                    break;
                batch.add(0, reader_->number(), noTime, std::nullopt, message);
                full = (left_ && --*left_ == 0) || batch.size() >= limits.rows ||
                       batch.bytes.size() >= limits.bytes;
            }
        } catch (const std::runtime_error& error) {
            damage_ = error.what();
        }
        input_.keep(rest.size());
        return full;
    }

    std::string name_;
    std::string topic_;
    std::optional<int32_t> left_; ///< Of a sample.
    FileInput input_;
    std::unique_ptr<FileReader> reader_;
    std::shared_ptr<const MessageFormats> formats_;
    bool atEnd_ = false;
    std::string damage_; ///< What the reader could not get past.
};

} // namespace
} // namespace millrace::files

namespace millrace {

std::unique_ptr<Source> openFileSource(const std::filesystem::path& path, const SourceContext& context,
                                       TextFormat format) {
    try {
        if (files::holdsPictures(context.folder / path))
            return files::openPictures(context.folder / path, context.sample);
        return std::make_unique<files::FileSource>(path, context, format);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("Cannot read {}. {}", path.string(), error.what()));
    }
}

TextFormat parseTextFormat(std::string_view name) {
    return name == "auto" ? TextFormat::Auto : name == "csv" ? TextFormat::Csv : TextFormat::Lines;
}

std::string contentExtension(const std::filesystem::path& path) {
    const std::string last = lowerCase(path.extension().string());
    return last == ".gz" ? lowerCase(path.stem().extension().string()) : last;
}

} // namespace millrace
