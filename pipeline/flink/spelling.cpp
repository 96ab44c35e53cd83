#include "pipeline/flink/spelling.h"

#include "kernels/rows/event_time.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace millrace::flink {
namespace {

std::string enclosed(std::string_view text, char quote) {
    std::string result(1, quote);
    for (const char byte : text)
        result.append(byte == quote ? 2 : 1, byte);
    return result + quote;
}

} // namespace

std::string identifier(std::string_view name) {
    return enclosed(name, '`');
}

std::string textLiteral(std::string_view text) {
    return enclosed(text, '\'');
}

std::string literal(const Value& value) {
    if (value.isNull())
        return fmt::format("CAST(NULL AS {})", sqlType(value.type));
    switch (value.type) {
    case Type::Bool: return std::get<bool>(value.data) ? "TRUE" : "FALSE";
    case Type::Int64: return fmt::format("CAST({} AS BIGINT)", std::get<int64_t>(value.data));
    case Type::Float64: {
        const double number = std::get<double>(value.data);
        if (!std::isfinite(number))
            throw NoEquivalent("Flink cannot spell a number that is not finite.");
        // Without an exponent it would be a DECIMAL.
        const std::string digits = fmt::format("{}", number);
        return fmt::format(number < 0 ? fmt::runtime("({}{})") : fmt::runtime("{}{}"), digits,
                           digits.find('e') == std::string::npos ? "e0" : "");
    }
    case Type::Timestamp: {
        std::string time = formatTimestamp(std::get<int64_t>(value.data));
        std::ranges::replace(time, 'T', ' ');
        return fmt::format("CAST(TIMESTAMP '{}' AS TIMESTAMP(3))", time.substr(0, time.size() - 1));
    }
    // Bare, it would be a CHAR, which Flink pads to the length of its neighbours.
    default:
        return fmt::format("CAST({} AS {})", textLiteral(std::get<std::string>(value.data)),
                           sqlType(value.type));
    }
}

std::string interval(int64_t micros) {
    if (micros % 1'000 != 0 || micros >= 1'000 * microsPerDay)
        throw NoEquivalent(
            fmt::format("Flink's intervals are whole milliseconds, below 1,000 days, and {} is not.",
                        formatDuration(micros)));
    const int64_t millis = micros / 1'000;
    for (const auto& [unit, length] : {std::pair("SECOND", 1'000), {"MINUTE", 60'000}, {"HOUR", 3'600'000}})
        if (millis % length == 0 && millis / length < 60)
            return fmt::format("INTERVAL '{}' {}", millis / length, unit);
    return fmt::format("INTERVAL '{} {:02}:{:02}:{:02}.{:03}' DAY(3) TO SECOND", millis / 86'400'000,
                       millis / 3'600'000 % 24, millis / 60'000 % 60, millis / 1'000 % 60, millis % 1'000);
}

std::string sqlType(Type type) {
    switch (type) {
    case Type::Bool: return "BOOLEAN";
    case Type::Int64: return "BIGINT";
    case Type::Float64: return "DOUBLE";
    case Type::Timestamp: return "TIMESTAMP(3)";
    case Type::Null:
    case Type::String: return "STRING";
    default: throw NoEquivalent(fmt::format("A column of type {} cannot be exported.", typeName(type)));
    }
}

std::string createTable(std::string_view name, const std::vector<std::string>& entries,
                        const Options& options) {
    std::vector<std::string> settings;
    for (const auto& [key, value] : options)
        settings.push_back(textLiteral(key) + " = " + textLiteral(value));
    return fmt::format("\nCREATE TEMPORARY TABLE {} (\n  {}\n) WITH (\n  {}\n);\n", identifier(name),
                       fmt::join(entries, ",\n  "), fmt::join(settings, ",\n  "));
}

} // namespace millrace::flink
