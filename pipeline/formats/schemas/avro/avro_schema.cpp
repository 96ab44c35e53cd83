#include "pipeline/formats/schemas/avro/avro_schema.h"

#include "pipeline/formats/schemas/avro/avro_decoder.h"
#include "pipeline/formats/writing/row_writer.h"

#include <fmt/format.h>

#include <stdexcept>

namespace millrace {
namespace {

using avro::Kind;

std::string_view wordFor(const avro::Type& type) {
    return type.kind == Kind::Union ? "union" : avro::kindNames.at(static_cast<size_t>(type.kind));
}

class CanonicalWriter {
public:
    explicit CanonicalWriter(const avro::Types& types) : types_(types), written_(types.all.size()) {}

    std::string write() && {
        writeType(types_.root, 0);
        return std::move(text_);
    }

private:
    void writeType(uint32_t index, size_t depth) {
        // Each reference is written in full where it is first used, so a chain of them nests.
        if (depth > 2 * DatumTree::mostDepth)
            throw std::invalid_argument("With its references, the schema is nested more than 2,048 deep.");
        const avro::Type& type = types_.all[index];
        if (type.kind <= Kind::String) {
            appendJsonString(text_, wordFor(type));
        } else if (type.kind == Kind::Union) {
            writeMembers(type, depth);
        } else if (type.kind == Kind::Array || type.kind == Kind::Map) {
            text_ += type.kind == Kind::Array ? R"({"type":"array","items":)" : R"({"type":"map","values":)";
            writeType(type.first, depth + 1);
            text_ += '}';
        } else if (written_[index]) {
            appendJsonString(text_, types_.names[type.name]);
        } else {
            written_[index] = true;
            beginNamed(types_.names[type.name]);
            appendJsonString(text_, wordFor(type));
            if (type.kind == Kind::Fixed) {
                text_ += fmt::format(R"(,"size":{})", type.count);
            } else {
                text_ += type.kind == Kind::Enum ? R"(,"symbols":)" : R"(,"fields":)";
                writeMembers(type, depth);
            }
            text_ += '}';
        }
    }

    void beginNamed(std::string_view name) {
        text_ += R"({"name":)";
        appendJsonString(text_, name);
        text_ += R"(,"type":)";
    }

    void writeMembers(const avro::Type& type, size_t depth) {
        text_ += '[';
        for (const avro::Member& member : types_.membersOf(type)) {
            if (text_.back() != '[')
                text_ += ',';
            if (type.kind == Kind::Record)
                beginNamed(member.name);
            if (type.kind == Kind::Enum)
                appendJsonString(text_, member.name);
            else
                writeType(member.type, depth + 1);
            if (type.kind == Kind::Record)
                text_ += '}';
        }
        text_ += ']';
    }

    const avro::Types& types_;
    std::vector<bool> written_;
    std::string text_;
};

uint64_t crc64Avro(std::string_view bytes) {
    constexpr uint64_t empty = 0xc15d213aa4d7a795;
    uint64_t crc = empty;
    for (const char byte : bytes) {
        crc ^= static_cast<uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ (empty & -(crc & 1));
    }
    return crc;
}

} // namespace

AvroSchema::AvroSchema(std::string json, const SchemaImports& imports)
    : types_(avro::parseTypes(json, recipe.noting(imports))) {
    recipe.kind = "avro";
    const avro::Type& root = types_.all[types_.root];
    encoding = Encoding::Avro;
    name = root.name != 0 ? types_.names[root.name] : wordFor(root);
    text = std::move(json);
    fingerprint = crc64Avro(canonicalForm());
}

std::optional<Fault> AvroSchema::decode(std::string_view body, std::span<const int32_t>,
                                        DatumTree& tree) const {
    return avro::decode(types_, body, tree);
}

std::optional<Fault> AvroSchema::measure(std::string_view bytes, size_t& size) const {
    return avro::measure(types_, bytes, size);
}

std::string AvroSchema::canonicalForm() const {
    return CanonicalWriter(types_).write();
}

} // namespace millrace
