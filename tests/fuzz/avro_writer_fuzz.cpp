#include "pipeline/formats/reading/json_reader.h"
#include "pipeline/formats/schemas/avro/avro_schema.h"
#include "pipeline/formats/writing/avro_writer.h"
#include "tests/fuzz/schema_checks.h"

namespace millrace::fuzz {
namespace {

constexpr const char* writableTypes = R"({"type": "record", "name": "R", "fields": [{"name": "v", "type": [
    "null", "boolean", {"type": "int", "logicalType": "date"}, {"type": "long", "logicalType": "timestamp-millis"},
    {"type": "enum", "name": "E", "symbols": ["A", "B"]},
    {"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"},
    {"type": "bytes", "logicalType": "decimal", "precision": 40, "scale": 5},
    "float", "double", "string", "R", {"type": "array", "items": "R"}, {"type": "map", "values": "R"}]}]})";

void run(std::string_view input) {
    static const AvroSchema schema(writableTypes);
    DatumTree tree;
    if (JsonReader().read(input, tree))
        return;
    std::string bytes;
    if (const auto fault = appendAvro(bytes, schema.types(), tree.root()))
        require(isUtf8(fault->text()));
    else
        decodes(schema, bytes);
}

const Target target("avro_writer",
                    {R"({"v":[{"v":"A"},{"v":-12.5},{"v":"2026-01-02"}]})",
                     R"({"v":{"k":{"v":"2026-01-02T03:04:05Z"}}})",
                     R"({"v":{"v":"123e4567-e89b-12d3-a456-426614174000"}})"},
                    run);

} // namespace
} // namespace millrace::fuzz
