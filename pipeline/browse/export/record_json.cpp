#include "pipeline/browse/export/record_json.h"

#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/reading/message_formats.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace millrace::browse {
namespace {

/// What did not decode is written whole, so its format must tell text from base64.
Encoding formatOf(const Reading& reading) {
    if (!reading.fault)
        return reading.encoding;
    return reading.root.kind() == DatumKind::Bytes ? Encoding::Bytes : Encoding::Text;
}

void appendKey(std::string& text, const Reading& key, std::string_view bytes) {
    text += R"(,"key":)";
    const size_t start = text.size();
    appendJson(text, key.root);
    const Encoding format = formatOf(key);
    if (bytes.empty() || (format == Encoding::Text && key.root.text() == bytes))
        return;
    // The bytes choose the partition, so they are given wherever the decoded key does not tell them.
    const bool exact = format == Encoding::Bytes || std::string_view(text).substr(start) == bytes;
    text.append(R"(,"key_format":")").append(encodingName(format)) += '"';
    if (!exact)
        text.append(R"(,"key_base64":")").append(toBase64(bytes)) += '"';
}

} // namespace

ShownValue RecordJson::value(const RawBatch& batch, int32_t row) {
    const Reading& reading = reader_.readValue(batch, row);
    // Commas in a line of text are too weak a sign to change what a script gets.
    if (reading.encoding != Encoding::Csv ||
        (batch.formats && batch.formats->options().value == Encoding::Csv))
        return {formatOf(reading), reading.root, reading.fault ? reading.fault->text() : "", reading.envelope,
                reading.schemaId};
    plain_.clear();
    plain_.addString(batch.value(row));
    return {Encoding::Text, plain_.root()};
}

std::vector<size_t> RecordJson::appendHeaders(std::string& text, const RawBatch& batch, int32_t row) {
    std::vector<size_t> encoded;
    const std::vector<RawBatch::Header> headers = batch.headers(row);
    text += '[';
    for (size_t place = 0; place < headers.size(); ++place) {
        const auto& [name, value] = headers[place];
        text += place == 0 ? "[" : ",[";
        appendJsonString(text, readableText(name));
        text += ',';
        if (!value) {
            text += "null";
        } else if (isUtf8(*value)) {
            appendJsonString(text, *value);
        } else {
            appendJsonString(text, toBase64(*value));
            encoded.push_back(place);
        }
        text += ']';
    }
    text += ']';
    return encoded;
}

void RecordJson::appendTime(std::string& text, int64_t time) {
    if (time != lastTime_)
        lastTimeText_ = time == noTime ? "null" : '"' + formatTimestamp(time) + '"';
    lastTime_ = time;
    text += lastTimeText_;
}

bool RecordJson::appendLine(std::string& text, const RawBatch& batch, int32_t row) {
    const RawBatch::Record& record = batch.records[row];
    text += R"({"topic":)";
    appendJsonString(text, batch.topic);
    text.append(R"(,"partition":)").append(fmt::format_int(record.partition).c_str());
    text.append(R"(,"offset":)").append(fmt::format_int(record.offset).c_str());
    text += R"(,"time":)";
    appendTime(text, record.time);

    const Reading& itsKey = key(batch, row);
    appendKey(text, itsKey, batch.key(row).value_or(""));
    text += R"(,"headers":)";
    if (const auto encoded = appendHeaders(text, batch, row); !encoded.empty())
        text += fmt::format(R"(,"base64_headers":[{}])", fmt::join(encoded, ","));

    ShownValue shown = value(batch, row);
    text.append(R"(,"format":")").append(encodingName(shown.format)) += '"';
    if (!shown.schemaId.empty())
        text.append(R"(,"schema_id":")").append(shown.schemaId) += '"';
    if (shown.envelope != Envelope::None)
        text +=
            shown.envelope == Envelope::Connect ? R"(,"envelope":"connect")" : R"(,"envelope":"debezium")";
    text += R"(,"value":)";
    appendJson(text, shown.root);
    if (shown.error.empty() && itsKey.fault)
        shown.error = "In the key: " + itsKey.fault->text();
    if (!shown.error.empty()) {
        text += R"(,"error":)";
        appendJsonString(text, readableText(shown.error));
    }
    text += "}\n";
    return shown.error.empty();
}

} // namespace millrace::browse
