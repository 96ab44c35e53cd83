#include "pipeline/models/labels.h"

#include "pipeline/formats/readable_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace millrace {
namespace {

constexpr int64_t mostClasses = 1'000'000;

using Numbered = std::map<int64_t, std::string>;

void addOnce(Numbered& names, int64_t number, std::string name) {
    if (number >= mostClasses)
        throw std::invalid_argument(
            fmt::format("It names class {}, and the most is {}.", number, mostClasses - 1));
    if (!names.emplace(number, std::move(name)).second)
        throw std::invalid_argument(fmt::format("It names class {} twice.", number));
}

Numbered fromJson(const nlohmann::json& list) {
    Numbered names;
    for (const auto& entry : list.items()) {
        // Keras pairs each name with a WordNet id.
        const nlohmann::json& name =
            entry.value().is_array() && !entry.value().empty() ? entry.value().back() : entry.value();
        int64_t number = 0;
        if (!RE2::FullMatch(entry.key(), R"((\d{1,18}))", &number) || !name.is_string())
            throw std::invalid_argument(fmt::format("Its entry \"{}\" is not a class's number with its name.",
                                                    textStart(entry.key(), 40)));
        addOnce(names, number, name.get<std::string>());
    }
    return names;
}

Numbered fromDict(std::string_view text) {
    static const RE2 entry(R"re(\s*(\d{1,18})\s*:\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\s*,?)re");
    static const RE2 escaped(R"(\\(.))");
    Numbered names;
    absl::string_view rest(text.data() + 1, text.size() - 1);
    int64_t number = 0;
    for (std::string single, twice; RE2::Consume(&rest, entry, &number, &single, &twice);) {
        single += twice;
        RE2::GlobalReplace(&single, escaped, R"(\1)");
        addOnce(names, number, single);
    }
    if (!RE2::FullMatch(rest, R"(\s*\}\s*)"))
        throw std::invalid_argument(
            fmt::format("It starts as JSON or a Python dict, but breaks off after {} names.", names.size()));
    return names;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

Numbered fromLines(std::string_view text) {
    static const RE2 numbered(R"((\d{1,18})\s*[,:\t ]\s*(.+))");
    static const RE2 wordNet(R"(^n\d{8}\s+)");
    const char ending = text.find('\n') == text.npos ? '\r' : '\n';
    std::vector<std::string> lines;
    for (size_t begin = 0, end = 0; end != text.npos; begin = end + 1) {
        end = text.find(ending, begin);
        RE2::Replace(&lines.emplace_back(trimmed(text.substr(begin, end - begin))), wordNet, "");
    }
    // Speed limits such as "30 km/h" are names: numbering starts at 0 or 1.
    int64_t first = 0;
    const bool hasNumbers = RE2::FullMatch(lines[0], numbered, &first) && first <= 1 &&
                            std::ranges::all_of(lines, [](const std::string& line) {
                                return line.empty() || RE2::FullMatch(line, numbered);
                            });
    Numbered names;
    for (int64_t index = 0; index < std::ssize(lines); ++index) {
        int64_t number = index;
        std::string name = lines[index];
        if (!name.empty() && (!hasNumbers || RE2::FullMatch(lines[index], numbered, &number, &name)))
            addOnce(names, number, name);
    }
    return names;
}

} // namespace

std::vector<std::string> parseLabels(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF"))
        text.remove_prefix(3);
    if (!isUtf8(text) || text.find('\0') != text.npos)
        throw std::invalid_argument("It is not UTF-8 text.");
    // JSON is often pasted with a comment above it, or inside a Markdown fence.
    static const RE2 wrapped(R"((?s)(?:(?:```|//|#)[^\n]*\n\s*)+([\[{].*?)\s*(?:```)?)");
    std::string content(trimmed(text));
    RE2::FullMatch(trimmed(text), wrapped, &content);
    // Nesting is bounded first, since a deep document takes as deep a stack to destroy.
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 2; };
    const bool bracketed = content.starts_with('[') || content.starts_with('{');
    const auto json = bracketed ? nlohmann::json::parse(content, shallow, false) : nlohmann::json();
    if (content.starts_with("[\"") && !json.is_structured())
        throw std::invalid_argument("It starts as a JSON array, but is not valid JSON.");
    const Numbered names = json.is_structured()       ? fromJson(json)
                           : content.starts_with('{') ? fromDict(content)
                                                      : fromLines(text);
    if (names.empty())
        throw std::invalid_argument("It has no names.");
    std::vector<std::string> labels(names.rbegin()->first + 1);
    for (int64_t number = 0; number < std::ssize(labels); ++number) {
        const auto named = names.find(number);
        labels[number] = named != names.end() ? named->second : std::to_string(number);
    }
    return labels;
}

} // namespace millrace
