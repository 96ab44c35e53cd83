#include "tests/support/messages.h"

#include "kernels/open_device.h"
#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/survey.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/text.h"
#include "tests/support/test.h"

#include <QProcess>

#include <algorithm>
#include <cmath>

namespace millrace::test {
namespace {

void appendCell(std::string& line, const HostColumn& column, int32_t row) {
    appendJsonString(line, column.name);
    line += ':';
    if (column.type == Type::Float64 && std::isfinite(column.real(row)))
        appendReal(line, column.real(row));
    else if (column.type == Type::Int64 || column.type == Type::Bool || column.type == Type::List)
        line += formatValue(column.value(row));
    else
        appendJsonString(line, formatValue(column.value(row)));
}

void appendRows(std::string& json, const HostTable& table) {
    for (int32_t row = 0; row < table.rows; ++row) {
        std::string line;
        for (const HostColumn& column : table.columns)
            if (!column.isNull(row))
                appendCell(line += line.empty() ? "" : ",", column, row);
        json += "{" + line + "}\n";
    }
}

void addTo(Problems& all, const Problems& more) {
    all.listed.insert(all.listed.end(), more.listed.begin(), more.listed.end());
    for (const auto& [field, count] : more.counts)
        all.counts[field] += count;
    for (const auto& [kind, count] : more.kinds)
        all.kinds[kind] += count;
}

} // namespace

std::string hex(const char* digits) {
    return QByteArray::fromHex(digits).toStdString();
}

std::string json(std::string text) {
    std::ranges::replace(text, '\'', '"');
    std::ranges::replace(text, '|', '\n');
    return text;
}

RawBatch batchOf(const std::vector<std::optional<std::string>>& values, const FormatOptions& options,
                 const RegistrySettings& registry) {
    RawBatch batch{.topic = "t", .formats = std::make_shared<const MessageFormats>(options, registry)};
    for (const auto& value : values)
        batch.add(0, batch.size(), noTime, std::nullopt, value);
    batch.bytes.append(Decoder::padding, '\0');
    return batch;
}

QString summary(const Reading& reading) {
    return QString::fromStdString(std::string(encodingName(reading.encoding)) + " " +
                                  (reading.fault ? "fault " + reading.fault->text() : toJson(reading.root)));
}

QString valueSummary(const std::string& value, const FormatOptions& options) {
    return summary(MessageReader().readValue(batchOf({value}, options), 0));
}

QString keySummary(const std::string& key, const FormatOptions& options) {
    RawBatch batch = batchOf({}, options);
    batch.add(0, 0, noTime, key, std::nullopt);
    return summary(MessageReader().readKey(batch, 0));
}

DecodedRows decodeRows(const RawBatch& batch, const std::set<std::string, std::less<>>& names,
                       MessageFormat asked) {
    static const std::shared_ptr<Device> device = openDevice("cpu").device;
    const auto shared = std::make_shared<const RawBatch>(batch);
    DecodedRows rows{surveyMessages({&shared, 1}, surveyedMessages, asked, false)};
    Decoder decoder;
    for (int32_t row = 0; row < batch.size();) {
        const Decoded decoded =
            decoder.decode(*device, batch, row, batch.size(), {rows.schema, {true, names}});
        appendRows(rows.json, device->download(decoded.rows));
        addTo(rows.problems, decoded.problems);
        bool changed = decoded.becomesJson;
        if (decoded.becomesJson)
            rows.schema.format = MessageFormat::Json;
        for (const Schema::Entry& change : decoded.changes)
            changed = rows.schema.merge(change) || changed;
        if (decoded.end == row && !changed)
            throw std::logic_error("Decoding stopped, and asked for no change of schema.");
        row = decoded.end;
    }
    return rows;
}

std::string runPython(const QString& scriptFromRoot, const QStringList& arguments) {
    QProcess python;
    python.start(qEnvironmentVariable("MILLRACE_PYTHON"),
                 QStringList(sourceRoot() + "/" + scriptFromRoot) + arguments);
    if (!python.waitForFinished(600'000) || python.exitStatus() != QProcess::NormalExit ||
        python.exitCode() != 0)
        throw std::runtime_error((scriptFromRoot + ": " + python.readAllStandardError()).toStdString());
    return python.readAllStandardOutput().toStdString();
}

} // namespace millrace::test
