#include "kernels/rows/base64.h"
#include "pipeline/text/tensor_text.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace millrace {
namespace {

/// One decimal below 10 and none above, in the first of `units` that keeps the number below 1,000.
std::string scaled(double value, std::span<const std::string_view> units) {
    size_t unit = 0;
    for (; std::abs(value) >= 999.5 && std::isfinite(value) && unit + 1 < units.size(); ++unit)
        value /= 1000;
    const bool whole = unit == 0 && std::round(value * 10) == std::round(value) * 10;
    return fmt::format("{:.{}f}{}", value, whole || std::abs(value) >= 9.95 ? 0 : 1, units[unit]);
}

std::string formatReal(double value) {
    std::string text = std::isnan(value) ? "nan" : fmt::to_string(value);
    if (text.find_first_of(".en") == std::string::npos)
        text += ".0";
    return text;
}

} // namespace

std::string formatCount(double count) {
    return scaled(count, std::to_array<std::string_view>({"", " k", " M", " G", " T"}));
}

std::string formatBytes(double bytes) {
    return scaled(bytes, std::to_array<std::string_view>({" B", " kB", " MB", " GB", " TB", " PB"}));
}

std::string formatValue(const Value& value) {
    if (value.isNull())
        return "null";
    switch (value.type) {
    case Type::Bool: return std::get<bool>(value.data) ? "true" : "false";
    case Type::Int64: return fmt::to_string(std::get<int64_t>(value.data));
    case Type::Float64: return formatReal(std::get<double>(value.data));
    case Type::Timestamp: return formatTimestamp(std::get<int64_t>(value.data));
    case Type::Bytes: return toBase64(std::get<std::string>(value.data));
    case Type::Tensor: return tensorSummary(std::get<std::string>(value.data));
    default: return std::get<std::string>(value.data);
    }
}

std::string toBase64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    rows::TextWriter out{text.data(), 0};
    putBase64(out, {bytes.data(), static_cast<int32_t>(bytes.size())});
    return text;
}

std::string_view startOfText(std::string_view text, size_t bytes) {
    while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80)
        --bytes;
    return text.substr(0, bytes);
}

} // namespace millrace
