#include "ui/kafka/writing/avro_editing.h"

#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/reading/json_reader.h"
#include "pipeline/formats/schemas/avro/avro_schema.h"
#include "pipeline/formats/writing/avro_writer.h"
#include "pipeline/formats/writing/row_writer.h"

namespace millrace {
namespace {

/// One field or item a line.
void appendIndented(std::string& text, Datum value, const std::string& newLine) {
    if (value.size() == 0)
        return appendJson(text, value);
    const bool isObject = value.kind() == DatumKind::Object;
    text += isObject ? '{' : '[';
    for (const Datum inner : value) {
        text += newLine + "  ";
        if (isObject) {
            appendJsonString(text, inner.key());
            text += ": ";
        }
        appendIndented(text, inner, newLine + "  ");
        text += ',';
    }
    text.pop_back();
    text += newLine + (isObject ? '}' : ']');
}

struct Framing {
    std::shared_ptr<const AvroSchema> schema;
    std::string prefix;
    bool oneLine;

    TypedBytes write(const QString& text) const {
        DatumTree tree;
        std::string bytes = prefix;
        std::optional<Fault> fault = JsonReader().read(text.toStdString(), tree);
        if (!fault)
            fault = appendAvro(bytes, schema->types(), tree.root());
        return fault ? TypedBytes{.problem = QString::fromStdString(fault->text())} : TypedBytes{bytes};
    }

    std::optional<QString> read(std::string_view bytes) const {
        DatumTree tree;
        if (!bytes.starts_with(prefix) || schema->decode(bytes.substr(prefix.size()), {}, tree))
            return std::nullopt;
        std::string json = toJson(tree.root());
        if (json.size() > PartEditor::mostEditableBytes)
            return std::nullopt;
        if (!oneLine) {
            json.clear();
            appendIndented(json, tree.root(), "\n");
        }
        const std::optional<QString> text = editableText(json);
        return text && write(*text).bytes == bytes ? text : std::nullopt;
    }
};

} // namespace

std::optional<PartEditor::Codec> avroEditing(std::string_view bytes, const Reading& reading,
                                             const std::shared_ptr<const RawBatch>& batch, bool oneLine) {
    const auto* schema = dynamic_cast<const AvroSchema*>(reading.schema);
    if (schema == nullptr || reading.fault)
        return std::nullopt;
    // With no prefix, the registry's, or that of Avro's single-object encoding.
    for (const size_t prefixBytes : {0, 5, 10}) {
        const Framing framing{{batch, schema}, std::string(bytes.substr(0, prefixBytes)), oneLine};
        if (framing.read(bytes))
            return PartEditor::Codec{"Avro", std::bind_front(&Framing::read, framing),
                                     std::bind_front(&Framing::write, framing)};
    }
    return std::nullopt;
}

} // namespace millrace
