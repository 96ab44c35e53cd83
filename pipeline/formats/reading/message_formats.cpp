#include "pipeline/formats/reading/message_formats.h"

#include "pipeline/formats/reading/detection.h"
#include "pipeline/formats/reading/framing.h"

#include <fmt/format.h>

#include <atomic>
#include <stdexcept>

namespace millrace {
namespace {

/// One random message in 256 starts like a prefix. After this many misses, only likely ids cost a request.
constexpr int64_t mostChanceMisses = 32;

bool usesSchema(std::optional<Encoding> asked) {
    return !asked || asked == Encoding::Avro || asked == Encoding::Protobuf;
}

/// Eight bytes are far more often a long than a prefix and three bytes.
bool mayBeLong(const Frame& frame) {
    return !frame.header && frame.body.size() == 3;
}

/// Whether it may well be no prefix at all. Long keys, such as account numbers, look like thousands of ids.
bool mayBeChance(const Frame& frame, Part part) {
    return !isLikely(frame) || (part == Part::Key && mayBeLong(frame));
}

bool clearlyNeedsSchema(const Frame& frame) {
    return isLikely(frame) && !mayBeLong(frame) && !meantAsJson(frame.body);
}

} // namespace

class MessageFormats::Impl {
public:
    Impl(FormatOptions given, const RegistrySettings& settings) : options(std::move(given)) {
        if (!options.schema.empty())
            fileSchema = loadSchemaFile(options.schema, options.messageType);
        if (fileSchema && options.value && options.value != fileSchema->encoding)
            throw std::invalid_argument(fmt::format(
                "The format is {}, but {} is a schema for {}. Leave one out.", encodingName(*options.value),
                options.schema.filename().string(), encodingName(fileSchema->encoding)));
        if (!settings.url.empty())
            registry = std::make_unique<SchemaRegistry>(settings);
    }

    bool prepare(const RawBatch& batch, Part part, const std::stop_token& stop, const Notify& notify) {
        if (!registry && toldOfMiss_)
            return true;
        const bool hasHeaders = batch.extras.find("_schema_id") != std::string::npos;
        if (part == Part::Key && batch.extras.find('\0') == std::string::npos && !hasHeaders)
            return true;
        std::optional<SchemaId> previous;
        for (int32_t row = 0; row < batch.size(); ++row) {
            if (!hasHeaders &&
                !(part == Part::Key ? batch.key(row).value_or("") : batch.value(row)).starts_with('\0'))
                continue;
            const auto frame = frameOf(batch, row, part);
            if (!frame || frame->id == previous || !worthAsking(*frame, part))
                continue;
            const SchemaRegistry::Answer* answer = registry ? fetch(*frame, part, stop, notify) : nullptr;
            if (registry && answer == nullptr && stop.stop_requested())
                return false;
            if (answer != nullptr && (answer->schema || !answer->problem.empty()))
                previous = frame->id;
            else if (clearlyNeedsSchema(*frame) && !toldOfMiss_.exchange(true))
                notify(missNotice(*frame, batch.topic));
        }
        return true;
    }

    FormatOptions options;
    std::shared_ptr<const MessageSchema> fileSchema;
    std::unique_ptr<SchemaRegistry> registry;

private:
    /// A small long has the id 0, and must not wait for a registry that is down.
    bool worthAsking(const Frame& frame, Part part) const {
        return !mayBeChance(frame, part) ||
               ((isLikely(frame) || !mayBeLong(frame)) && chanceMisses_ < mostChanceMisses);
    }

    const SchemaRegistry::Answer* fetch(const Frame& frame, Part part, const std::stop_token& stop,
                                        const Notify& notify) {
        if (const SchemaRegistry::Answer* known = registry->known(frame.id))
            return known;
        const SchemaRegistry::Answer* answer = registry->fetch(frame.id, stop, notify);
        if (answer != nullptr && !answer->schema && mayBeChance(frame, part))
            ++chanceMisses_;
        return answer;
    }

    std::string missNotice(const Frame& frame, const std::string& topic) const {
        const std::string id = formatSchemaId(frame.id);
        if (registry)
            return fmt::format(
                "The registry has no schema {}, which messages of {} seem to name, so they are not "
                "decoded. Is it this cluster's registry?",
                id, topic);
        return fmt::format(
            "Messages of {} name schema {} of a schema registry, and are read as bytes. To decode "
            "them, set the cluster's registry (--registry URL) or give a schema file.",
            topic, id);
    }

    std::atomic<int64_t> chanceMisses_ = 0;
    std::atomic<bool> toldOfMiss_ = false;
};

MessageFormats::MessageFormats(FormatOptions options, const RegistrySettings& registry)
    : impl_(std::make_unique<Impl>(std::move(options), registry)) {}

MessageFormats::MessageFormats(FormatOptions options, std::shared_ptr<const MessageSchema> fileSchema,
                               std::unique_ptr<SchemaRegistry> registry)
    : MessageFormats(std::move(options)) {
    impl_->fileSchema = std::move(fileSchema);
    impl_->registry = std::move(registry);
}

MessageFormats::~MessageFormats() = default;

bool MessageFormats::prepare(const RawBatch& batch, const std::stop_token& stop, const Notify& notify) const {
    const FormatOptions& asked = impl_->options;
    const Notify tell = notify ? notify : [](const std::string&) {};
    const bool values = usesSchema(asked.value) && !asked.valueSchema && !impl_->fileSchema;
    return (!values || impl_->prepare(batch, Part::Value, stop, tell)) &&
           (!usesSchema(asked.key) || impl_->prepare(batch, Part::Key, stop, tell));
}

const FormatOptions& MessageFormats::options() const {
    return impl_->options;
}

const MessageSchema* MessageFormats::fileSchema() const {
    return impl_->fileSchema.get();
}

const SchemaRegistry* MessageFormats::registry() const {
    return impl_->registry.get();
}

} // namespace millrace
