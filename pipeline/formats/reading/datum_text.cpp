#include "pipeline/formats/reading/datum_text.h"

#include "pipeline/formats/field_name.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/text.h"

#include <array>
#include <cmath>

namespace millrace {
namespace {

void appendInside(std::string& text, Datum value) {
    const bool isObject = value.kind() == DatumKind::Object;
    text += isObject ? '{' : '[';
    const size_t start = text.size();
    for (const Datum inner : value) {
        if (text.size() > start)
            text += ',';
        if (isObject) {
            appendJsonString(text, inner.key());
            text += ':';
        }
        appendJson(text, inner);
    }
    text += isObject ? '}' : ']';
}

void visitFields(const std::string& parent, Datum object,
                 const std::function<void(const std::string&, Datum)>& visit) {
    for (const Datum field : object) {
        const std::string name = fieldName(parent, field.key());
        if (field.kind() == DatumKind::Object && name.size() <= longestParentName)
            visitFields(name, field, visit);
        else
            visit(name, field);
    }
}

} // namespace

std::string_view kindName(DatumKind kind) {
    static constexpr std::array<std::string_view, 10> names{
        "null", "bool", "integer", "float", "decimal", "timestamp", "string", "bytes", "list", "object"};
    return names.at(static_cast<size_t>(kind));
}

void appendJson(std::string& text, Datum value) {
    switch (value.kind()) {
    case DatumKind::Null: text += "null"; break;
    case DatumKind::Bool: text += value.integer() != 0 ? "true" : "false"; break;
    case DatumKind::Integer: text += std::to_string(value.integer()); break;
    case DatumKind::Decimal: text += value.text(); break;
    case DatumKind::Timestamp: appendJsonString(text, formatTimestamp(value.integer())); break;
    case DatumKind::String: appendJsonString(text, value.text()); break;
    case DatumKind::Bytes: appendJsonString(text, toBase64(value.text())); break;
    case DatumKind::List:
    case DatumKind::Object: appendInside(text, value); break;
    case DatumKind::Real:
        if (!std::isfinite(value.real()))
            text += "null";
        else if (!value.text().empty())
            text += value.text();
        else
            appendReal(text, value.real());
        break;
    }
}

std::string toJson(Datum value) {
    std::string text;
    appendJson(text, value);
    return text;
}

std::string displayText(Datum value) {
    if (value.kind() == DatumKind::Bytes)
        return toBase64(value.text());
    if (value.kind() == DatumKind::Timestamp)
        return formatTimestamp(value.integer());
    if (value.kind() == DatumKind::String || !value.text().empty())
        return std::string(value.text());
    if (value.kind() == DatumKind::Real && !std::isfinite(value.real()))
        return std::isnan(value.real()) ? "NaN" : value.real() < 0 ? "-Infinity" : "Infinity";
    return toJson(value);
}

void forEachField(Datum root, const std::function<void(const std::string&, Datum)>& visit) {
    if (root.kind() == DatumKind::Object)
        visitFields("", root, visit);
    else
        visit(std::string(bareValueName), root);
}

} // namespace millrace
