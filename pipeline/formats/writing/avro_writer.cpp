#include "pipeline/formats/writing/avro_writer.h"

#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/text/base64.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace millrace {
namespace {

using avro::Kind;
using avro::Meaning;

/// Unions of records within such unions could otherwise take exponential time to refuse a value.
constexpr int64_t mostSteps = 1'000'000;
constexpr int32_t mostScale = 1'000;

/// The number times 10 to the `scale`, as a big-endian two's complement integer. Nothing if it is not whole.
std::optional<std::string> unscaled(std::string_view number, int32_t scale) {
    const bool negative = number.starts_with('-');
    std::string digits(number.substr(negative ? 1 : 0));
    if (const size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(std::max(digits.find_last_not_of('0'), point) + 1).erase(point, 1);
        scale -= static_cast<int32_t>(digits.size() - point);
    }
    if (scale < 0 || scale > mostScale || digits.size() > mostScale ||
        digits.find_first_not_of("0123456789") != std::string::npos)
        return std::nullopt;
    digits.append(scale, '0');
    std::string bytes(digits.size() / 2 + 2, '\0');
    for (const char digit : digits) {
        int carry = negative ? '0' - digit : digit - '0';
        for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, carry >>= 8)
            *byte = static_cast<char>(carry += 10 * static_cast<uint8_t>(*byte));
    }
    while (bytes.size() > 1 && bytes[0] == ((bytes[1] & 0x80) != 0 ? '\xFF' : '\0'))
        bytes.erase(0, 1);
    return bytes;
}

std::optional<std::string> uuidBytes(std::string text) {
    std::erase(text, '-');
    std::string bytes;
    for (uint8_t byte = 0; text.size() >= 2; text.erase(0, 2), bytes += static_cast<char>(byte))
        if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2)
            return std::nullopt;
    return text.empty() ? std::optional(bytes) : std::nullopt;
}

std::optional<int64_t> wholeOf(const avro::Type& type, Datum value) {
    if (value.kind() == DatumKind::Integer)
        return value.integer();
    if (value.kind() != DatumKind::String || type.meaning == Meaning::Plain)
        return std::nullopt;
    const auto micros =
        parseTimestamp((type.meaning == Meaning::Time ? "1970-01-01 " : "") + std::string(value.text()));
    const int64_t perTick = type.meaning == Meaning::Date ? 86'400'000'000 : type.scale == 3 ? 1'000 : 1;
    int64_t ticks = 0;
    if (!micros || *micros % perTick != 0 ||
        __builtin_mul_overflow(*micros / perTick, type.scale == 9 ? 1'000 : 1, &ticks))
        return std::nullopt;
    return ticks;
}

class Encoder {
public:
    Encoder(std::string& bytes, const avro::Types& types) : bytes_(bytes), types_(types) {}

    std::optional<Fault> write(uint32_t index, Datum value, const std::string& path) {
        const avro::Type& type = types_.all[index];
        if (++steps_ > mostSteps)
            return Fault{"The value is too large or too ambiguous to encode."};
        if (type.kind == Kind::Union)
            return writeUnion(type, value, path);
        if (type.kind == Kind::Record && value.kind() == DatumKind::Object)
            return writeRecord(type, value, path);
        if ((type.kind == Kind::Array && value.kind() == DatumKind::List) ||
            (type.kind == Kind::Map && value.kind() == DatumKind::Object))
            return writeItems(type, value, path);
        return writeSimple(type, value) ? std::nullopt : misfit(value, path, describe(type));
    }

private:
    static std::optional<Fault> misfit(Datum value, const std::string& path, const std::string& wanted) {
        return Fault{fmt::format("{} takes {}, not {}.", path.empty() ? "The value" : path, wanted,
                                 textStart(toJson(value), 40))};
    }

    std::string describe(const avro::Type& type) const {
        switch (type.meaning) {
        case Meaning::Date: return "a date such as \"2024-10-04\"";
        case Meaning::Time: return fmt::format("a time of day with up to {} decimals", type.scale);
        case Meaning::Timestamp: return fmt::format("a date and time with up to {} decimals", type.scale);
        case Meaning::Decimal: return fmt::format("a number with up to {} decimals", type.scale);
        case Meaning::Uuid: return "a UUID";
        default: break;
        }
        if (type.kind == Kind::Bytes || type.kind == Kind::Fixed)
            return type.kind == Kind::Bytes ? "base64" : fmt::format("{} bytes in base64", type.count);
        if (type.kind != Kind::Enum && type.kind != Kind::Union)
            return std::string(avro::kindNames.at(static_cast<size_t>(type.kind)));
        std::string choices;
        for (const avro::Member& member : types_.membersOf(type))
            choices += (choices.empty() ? "" : " or ") +
                       (type.kind == Kind::Enum ? member.name : describe(types_.all[member.type]));
        return choices;
    }

    void writeLong(int64_t value) {
        uint64_t bits = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
        for (; bits > 0x7F; bits >>= 7)
            bytes_ += static_cast<char>(bits | 0x80);
        bytes_ += static_cast<char>(bits);
    }

    void writeSized(std::string_view text) {
        writeLong(std::ssize(text));
        bytes_ += text;
    }

    template <class Real>
    bool writeReal(Datum value) {
        const double wide =
            value.kind() == DatumKind::Integer ? static_cast<double>(value.integer()) : value.real();
        const auto real = static_cast<Real>(wide);
        bytes_.append(reinterpret_cast<const char*>(&real), sizeof real);
        return isNumber(value) && std::isinf(real) == std::isinf(wide);
    }

    static bool isNumber(Datum value) {
        return value.kind() >= DatumKind::Integer && value.kind() <= DatumKind::Decimal;
    }

    bool writeBinary(const avro::Type& type, Datum value) {
        std::optional<std::string> content;
        if (type.meaning == Meaning::Decimal && isNumber(value))
            content = unscaled(toJson(value), type.scale);
        else if (type.meaning == Meaning::Uuid && value.kind() == DatumKind::String)
            content = uuidBytes(std::string(value.text()));
        else if (type.meaning == Meaning::Plain && value.kind() == DatumKind::String)
            content = fromBase64(value.text());
        if (!content)
            return false;
        if (type.kind == Kind::Bytes) {
            writeSized(*content);
            return true;
        }
        if (type.meaning == Meaning::Decimal && content->size() < type.count)
            content->insert(0, type.count - content->size(), (content->front() & 0x80) != 0 ? '\xFF' : '\0');
        bytes_ += *content;
        return content->size() == type.count;
    }

    /// May leave bytes behind when it returns false.
    bool writeSimple(const avro::Type& type, Datum value) {
        switch (type.kind) {
        case Kind::Null: return value.isNull();
        case Kind::Boolean:
            bytes_ += static_cast<char>(value.integer());
            return value.kind() == DatumKind::Bool;
        case Kind::Float: return writeReal<float>(value);
        case Kind::Double: return writeReal<double>(value);
        case Kind::Bytes:
        case Kind::Fixed: return writeBinary(type, value);
        case Kind::String: writeSized(value.text()); return value.kind() == DatumKind::String;
        case Kind::Int:
        case Kind::Long: {
            const std::optional<int64_t> whole = wholeOf(type, value);
            writeLong(whole.value_or(0));
            return whole && (type.kind == Kind::Long || std::in_range<int32_t>(*whole));
        }
        case Kind::Enum: {
            const auto symbols = types_.membersOf(type);
            const auto found = std::ranges::find(symbols, value.text(), &avro::Member::name);
            writeLong(found - symbols.begin());
            return value.kind() == DatumKind::String && found != symbols.end();
        }
        default: return false;
        }
    }

    std::optional<Fault> writeUnion(const avro::Type& type, Datum value, const std::string& path) {
        const size_t start = bytes_.size();
        const auto branches = types_.membersOf(type);
        std::optional<Fault> inner;
        // A whole number is a float only if no other branch takes it.
        for (const bool floats : {false, true}) {
            for (size_t index = 0; index < branches.size(); ++index) {
                const Kind kind = types_.all[branches[index].type].kind;
                if (floats !=
                    (value.kind() == DatumKind::Integer && (kind == Kind::Float || kind == Kind::Double)))
                    continue;
                writeLong(static_cast<int64_t>(index));
                std::optional<Fault> fault = write(branches[index].type, value, path);
                if (!fault || steps_ > mostSteps)
                    return fault;
                bytes_.resize(start);
                if (!inner && value.kind() >= DatumKind::List &&
                    (kind == Kind::Record || kind >= Kind::Array))
                    inner = std::move(fault);
            }
        }
        return inner ? inner : misfit(value, path, describe(type));
    }

    std::optional<Fault> writeRecord(const avro::Type& type, Datum value, const std::string& path) {
        const auto fields = types_.membersOf(type);
        const std::string prefix = path.empty() ? "" : path + '.';
        for (const Datum given : value)
            if (std::ranges::find(fields, given.key(), &avro::Member::name) == fields.end())
                return Fault{fmt::format("The schema has no field {}{}.", prefix, given.key())};
        for (const avro::Member& field : fields) {
            const std::optional<Datum> given = value.find(field.name);
            if (!given)
                return Fault{fmt::format("The field {}{} is missing.", prefix, field.name)};
            if (auto fault = write(field.type, *given, prefix + field.name))
                return fault;
        }
        return std::nullopt;
    }

    std::optional<Fault> writeItems(const avro::Type& type, Datum value, const std::string& path) {
        if (value.size() > 0)
            writeLong(static_cast<int64_t>(value.size()));
        size_t index = 0;
        for (const Datum item : value) {
            if (type.kind == Kind::Map)
                writeSized(item.key());
            if (auto fault = write(type.first, item,
                                   type.kind == Kind::Map ? fmt::format("{}.{}", path, item.key())
                                                          : fmt::format("{}[{}]", path, index++)))
                return fault;
        }
        writeLong(0);
        return std::nullopt;
    }

    std::string& bytes_;
    const avro::Types& types_;
    int64_t steps_ = 0;
};

} // namespace

std::optional<Fault> appendAvro(std::string& bytes, const avro::Types& types, Datum value) {
    return Encoder(bytes, types).write(types.root, value, "");
}

} // namespace millrace
