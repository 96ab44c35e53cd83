#include "pipeline/formats/decoder.h"

#include "kernels/json/scan_queue.h"
#include "pipeline/formats/cells.h"
#include "pipeline/formats/field_finder.h"
#include "pipeline/formats/json_layout.h"
#include "pipeline/formats/metadata_columns.h"
#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/detection.h"
#include "pipeline/formats/reading/framing.h"
#include "pipeline/formats/reading/message_formats.h"
#include "pipeline/formats/value_parser.h"
#include "pipeline/timing/nvtx_range.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace millrace {

struct QueuedDecode {
    json::Layout layout;
    int32_t end = 0;
    std::unique_ptr<json::QueuedScan> scan;
    std::vector<Column> metadata; ///< Of all the messages.
    double millis = 0;
};

namespace {

static_assert(Decoder::padding >= JsonMessage::padding && Decoder::padding >= json::Job::padding);
/// Fewer messages are parsed sooner than a device is told how to scan them.
constexpr int32_t leastToScan = 16;
constexpr int64_t mostCells = 4 << 20;
/// A table ends early once a column has this much text.
constexpr size_t mostColumnBytes = 256 << 20;
constexpr size_t mostProblemsListed = 100;
constexpr int64_t leastListedOfKind = 3;
constexpr size_t excerptBytes = 200;

double millisSince(std::chrono::steady_clock::time_point began) {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count();
}

json::Job jobFor(const RawBatch& batch, int32_t begin, int32_t end, const json::Layout& layout) {
    return {batch.bytes, std::span(batch.offsets).subspan(begin, end - begin + 1), layout};
}

std::vector<Column> uploadMetadata(Device& device, const RawBatch& batch, const DecodePlan& plan,
                                   const std::vector<int32_t>& kept) {
    if (plan.metadata.empty())
        return {};
    HostTable table{static_cast<int32_t>(kept.size())};
    for (const Field& field : plan.metadata)
        table.columns.push_back(metadataColumn(field, batch, kept));
    return device.upload(std::move(table)).columns;
}

std::vector<Column> uploadMetadata(Device& device, const RawBatch& batch, const DecodePlan& plan,
                                   int32_t begin, int32_t end) {
    std::vector<int32_t> all(plan.metadata.empty() ? 0 : end - begin);
    std::iota(all.begin(), all.end(), begin);
    return uploadMetadata(device, batch, plan, all);
}

class BatchDecoder {
public:
    BatchDecoder(ValueParser& parser, const RawBatch& batch, const DecodePlan& plan, Decoded& result)
        : parser_(parser), batch_(batch), plan_(plan), result_(result), finders_(plan, plan) {}

    Table parseAll(Device& device, int32_t end) {
        start(end - result_.end);
        while (result_.end < end && !full_ && decodeMessage(result_.end))
            ++result_.end;
        table_.rows = static_cast<int32_t>(kept_.size());
        for (const Field& field : plan_.metadata)
            table_.columns.push_back(metadataColumn(field, batch_, kept_));
        return device.upload(std::move(table_));
    }

    Table scanAll(Device& device, int32_t end, const json::Layout& layout, QueuedDecode* queued = nullptr) {
        const int32_t begin = std::exchange(result_.end, end);
        json::Job job = jobFor(batch_, begin, end, layout);
        job.decodeOnHost = [&](std::span<const int32_t> referred) {
            result_.referred = true;
            return parseReferred(begin, referred);
        };
        Table table = queued != nullptr ? queued->scan->finish(job) : device.decodeJson(job);
        std::vector<Column> metadata = result_.referred ? uploadMetadata(device, batch_, plan_, kept_)
                                       : queued != nullptr
                                           ? std::move(queued->metadata)
                                           : uploadMetadata(device, batch_, plan_, begin, end);
        std::ranges::move(metadata, std::back_inserter(table.columns));
        return table;
    }

private:
    using Shape = ValueParser::Shape;

    void start(int32_t rows) {
        for (const Field& field : plan_.payload)
            table_.columns.emplace_back(field.name, field.type, rows);
        kept_.reserve(rows);
    }

    /// `referred` counts from `begin`.
    json::HostRows parseReferred(int32_t begin, std::span<const int32_t> referred) {
        const int32_t messages = result_.end - begin;
        start(static_cast<int32_t>(referred.size()));
        std::vector<int32_t> order;
        for (int32_t index = 0; index < messages; ++index) {
            if (referred.empty() || referred.front() != index) {
                kept_.push_back(begin + index);
                order.push_back(index);
                continue;
            }
            referred = referred.subspan(1);
            if (full_ || !decodeMessage(begin + index)) {
                result_.end = begin + index;
                break;
            }
            if (kept_.size() > order.size())
                order.push_back(messages + table_.rows++);
        }
        return {std::move(table_), std::move(order)};
    }

    /// Returns false if the message needs a new plan.
    bool decodeMessage(int32_t row) {
        const Shape shape = parser_.parse(batch_, row);
        if (shape == Shape::Object && plan_.format == MessageFormat::Unknown) {
            result_.becomesJson = true;
            return false;
        }
        const bool strict = plan_.format == MessageFormat::Json || plan_.format == MessageFormat::JsonValues;
        if (shape == Shape::Object || shape == Shape::CsvText ||
            (shape == Shape::Value && plan_.format == MessageFormat::JsonValues))
            return parser_.with([&](const auto& root) { return appendFields(row, root); });

        const Reading& reading = *parser_.reading();
        if (shape == Shape::Nothing || (strict && shape == Shape::Text && isBlank(batch_.value(row)))) {
            auto& finder = std::get<FieldFinder<Datum>>(finders_);
            finder.clear();
            appendRow(row, finder);
            return true;
        }
        // Among lines of text, one that starts with a bracket is one more line.
        const bool isLine = plan_.format == MessageFormat::Text && reading.encoding == Encoding::Json &&
                            reading.schemaId.empty();
        if (!strict && (shape != Shape::Broken || isLine))
            return appendFields(row, whole(row, shape));
        const Fault fault = reading.fault ? *reading.fault : misplaced(row, shape);
        report(row, {}, fault.cause, [&] { return fault.text(); });
        return true;
    }

    /// The message as one value, of the type that the column `value` has.
    Datum whole(int32_t row, Shape shape) {
        const auto slot = plan_.slots.find(std::string(bareValueName));
        const int column = slot == plan_.slots.end() ? -1 : slot->second.column;
        const Type held = column >= 0 ? plan_.payload[column].type : Type::Null;
        if (shape == Shape::Text)
            return parser_.reading()->root;
        whole_.clear();
        if (held == Type::Bytes || (held == Type::Null && shape == Shape::Bytes))
            whole_.addBytes(batch_.value(row));
        else
            whole_.addString(parser_.text());
        return whole_.root();
    }

    Fault misplaced(int32_t row, Shape shape) const {
        if (shape == Shape::Text)
            return {"Not JSON: it is plain text, and the other messages have fields."};
        if (shape == Shape::Value)
            return {parser_.reading()->encoding == Encoding::Json
                        ? "It is JSON, but not an object like the other messages."
                        : "It decodes, but not to a record like the other messages."};
        if (const auto frame = frameOf(batch_, row, Part::Value); frame && isLikely(*frame))
            return {"It names a schema that is not in the registry, or there is no registry.",
                    fmt::format("It is schema {}.", formatSchemaId(frame->id))};
        return {"It is binary data in no known format, unlike the other messages."};
    }

    template <class Parsed>
    bool appendFields(int32_t row, const Parsed& root) {
        auto& finder = std::get<FieldFinder<Parsed>>(finders_);
        finder.find(root, parser_.isChangeEvent());
        if (!finder.changes().empty()) {
            result_.changes = finder.changes();
            return false;
        }
        appendRow(row, finder);
        return true;
    }

    template <class Parsed>
    void appendRow(int32_t row, const FieldFinder<Parsed>& finder) {
        const auto found = finder.found();
        for (size_t index = 0; index < found.size(); ++index) {
            HostColumn& column = table_.columns[index];
            const auto& [value, type] = found[index];
            if (type == Type::Null) {
                column.appendNull();
            } else if (!cells::append(column, value, type)) {
                column.appendNull();
                reportMisfit(row, column, value, type);
            }
            // JSON's text is never much longer than its message.
            if constexpr (std::is_same_v<Parsed, Datum>)
                full_ = full_ || column.bytes.size() > mostColumnBytes;
        }
        if (!finder.overflow().empty())
            report(row, {},
                   fmt::format("A field is left out: there are already {} fields.", Schema::maxListed), [&] {
                       return fmt::format(
                           "Field {} is left out: there are already {} fields. Name it to read it.",
                           textStart(finder.overflow(), 80), Schema::maxListed);
                   });
        kept_.push_back(row);
    }

    template <class Parsed>
    [[gnu::noinline]] void reportMisfit(int32_t row, const HostColumn& column, const Parsed& value,
                                        Type type) {
        const std::string start =
            fmt::format("Field {} is {}, which cannot hold", column.name, typeName(column.type));
        const std::string kind =
            isNumber(type) && isNumber(column.type)
                ? start + " a number exactly, so it is null."
                : fmt::format("{} a value of type {}, so it is null.", start, typeName(type));
        report(row, column.name, kind, [&] {
            return fmt::format("{} {} exactly, so it is null.", start, textStart(toJson(value), 40));
        });
    }

    template <class Cause>
    void report(int32_t row, const std::string& field, const std::string& kind, Cause cause) {
        Problems& problems = result_.problems;
        ++problems.counts[field];
        if (++problems.kinds[kind] > leastListedOfKind && problems.listed.size() >= mostProblemsListed)
            return;
        // A field's fault is seen in the decoded message, and a message's in its bytes.
        std::string excerpt(field.empty() ? textStart(batch_.value(row), excerptBytes)
                                          : textStart(parser_.text(), excerptBytes));
        if (!looksLikeText(excerpt))
            excerpt = escapedBytes(excerpt);
        problems.listed.push_back({"", field, batch_.records[row].partition, batch_.records[row].offset,
                                   cause(), excerpt, kind, batch_.topic});
    }

    ValueParser& parser_;
    const RawBatch& batch_;
    const DecodePlan& plan_;
    Decoded& result_;
    std::tuple<FieldFinder<JsonValue>, FieldFinder<Datum>> finders_;
    DatumTree whole_;
    HostTable table_;
    std::vector<int32_t> kept_;
    bool full_ = false;
};

int32_t endWithinCells(int32_t begin, int32_t end, const DecodePlan& plan) {
    return begin + static_cast<int32_t>(
                       std::min<int64_t>(end - begin, mostCells / (std::ssize(plan.payload) + 1) + 1));
}

/// Nothing unless the scanner takes one of a few messages. It is likely to refer all the others too.
std::optional<json::Layout> layoutFor(const RawBatch& batch, int32_t begin, int32_t end,
                                      const DecodePlan& plan) {
    if (end - begin < leastToScan || batch.bytes.size() > mostColumnBytes)
        return std::nullopt;
    auto layout = jsonLayout(plan, batch.formats ? batch.formats->options() : FormatOptions());
    for (const int32_t row : {begin, (begin + end) / 2, end - 1})
        if (layout && layout->takes(batch.value(row)))
            return layout;
    return std::nullopt;
}

} // namespace

Decoder::Decoder(Way way) : parser_(std::make_unique<ValueParser>()), way_(way) {}
Decoder::~Decoder() = default;

Decoded Decoder::decode(Device& device, const RawBatch& batch, int32_t begin, int32_t end,
                        const DecodePlan& plan, QueuedDecode* queued) {
    const NvtxRange range("decode");
    const auto began = std::chrono::steady_clock::now();
    Decoded result{.end = begin};
    end = endWithinCells(begin, end, plan);
    BatchDecoder decoder(*parser_, batch, plan, result);
    if (queued != nullptr && begin == 0 && queued->end <= end) {
        result.rows = decoder.scanAll(device, queued->end, queued->layout, queued);
        // Any wait for the scan is part of this thread's time.
        result.millis = queued->millis + std::max(millisSince(began), 1e3 * queued->scan->seconds());
        return result;
    }
    if (const auto layout = way_ == Way::Fastest ? layoutFor(batch, begin, end, plan) : std::nullopt)
        result.rows = decoder.scanAll(device, std::min(end, begin + json::Job::mostMessages), *layout);
    else
        result.rows = decoder.parseAll(device, end);
    result.millis = millisSince(began);
    return result;
}

std::shared_ptr<QueuedDecode> Decoder::queue(Device& device, const RawBatch& batch, const DecodePlan& plan) {
    auto* scans = dynamic_cast<json::ScanQueue*>(&device);
    if (scans == nullptr)
        return nullptr;
    const NvtxRange range("decode");
    const auto began = std::chrono::steady_clock::now();
    const int32_t end = endWithinCells(0, std::min(batch.size(), json::Job::mostMessages), plan);
    auto layout = layoutFor(batch, 0, end, plan);
    if (!layout)
        return nullptr;
    auto queued = std::make_shared<QueuedDecode>(std::move(*layout), end);
    queued->scan = scans->queueScan(jobFor(batch, 0, end, queued->layout));
    queued->metadata = uploadMetadata(device, batch, plan, 0, end);
    queued->millis = millisSince(began);
    return queued;
}

} // namespace millrace
