#include "pipeline/graph/reference.h"

#include "pipeline/graph/stage_type.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace millrace {
namespace {

using Json = nlohmann::ordered_json;

std::string_view kindName(ParamKind kind) {
    constexpr std::array names{"text",       "choice",      "integer", "duration",   "topic",
                               "path",       "path",        "pattern", "expression", "expressions",
                               "aggregates", "expressions", "columns", "names",      "filters"};
    return names.at(static_cast<size_t>(kind));
}

std::string_view outputName(Output output) {
    constexpr std::array names{"none", "rows", "snapshots", "as input"};
    return names.at(static_cast<size_t>(output));
}

Json example(const StageType& type) {
    Json params = Json::object();
    for (const ParamType& param : type.params)
        if (const auto value = type.example.find(param.name); value != type.example.end())
            params[param.name] = std::visit([](const auto& held) { return Json(held); }, value->second);
    return params;
}

std::string accepted(const ParamType& param) {
    if (param.kind == ParamKind::Choice)
        return fmt::format("{}", fmt::join(param.choices, ", "));
    return fmt::format("{}{}", param.isList() ? "list of " : "", kindName(param.kind));
}

/// Breaks `text` into lines that start at column `indent`, where the first already stands.
std::string wrapped(std::string_view text, size_t indent) {
    constexpr size_t width = 100;
    std::string lines;
    while (text.size() > width - indent) {
        const size_t space = text.rfind(' ', width - indent);
        if (space == std::string_view::npos)
            break;
        lines.append(text.substr(0, space)).append("\n").append(indent, ' ');
        text.remove_prefix(space + 1);
    }
    return lines.append(text);
}

} // namespace

std::string stagesAsText() {
    std::string text;
    for (const StageType& type : stageTypes()) {
        text += fmt::format("{}{:<16}{}\n", text.empty() ? "" : "\n", type.name, type.summary);
        for (const ParamType& param : type.params) {
            const std::string note = param.required           ? " Required."
                                     : param.fallback.empty() ? ""
                                                              : " Default: " + param.fallback + ".";
            text += fmt::format("  {:<14}{}\n", param.name, wrapped(param.help + note, 16));
        }
    }
    return text;
}

std::string stagesAsJson() {
    Json stages = Json::array();
    for (const StageType& type : stageTypes()) {
        Json params = Json::array();
        for (const ParamType& param : type.params)
            params.push_back({{"name", param.name},
                              {"kind", kindName(param.kind)},
                              {"list", param.isList()},
                              {"required", param.required},
                              {"default", param.fallback.empty() ? Json() : Json(param.fallback)},
                              {"choices", param.kind == ParamKind::Choice ? Json(param.choices) : Json()},
                              {"help", param.help}});
        stages.push_back({{"type", type.name},
                          {"title", type.title},
                          {"category", categoryTitle(type.category)},
                          {"summary", type.summary},
                          {"help", type.help},
                          {"inputs", type.inputs},
                          {"accepts_snapshots", type.inputs > 0 && type.acceptsSnapshots},
                          {"output", outputName(type.output)},
                          {"params", params},
                          {"example", example(type)}});
    }
    return stages.dump(2) + "\n";
}

std::string stagesAsMarkdown() {
    std::string text =
        "# Stages\n\n`millrace stages --markdown` writes this page. See also [pipelines](pipelines.md) "
        "and [expressions](expressions.md).\n";
    for (const StageType& type : stageTypes()) {
        text += fmt::format(
            "\n## {} (`{}`)\n\n{}\n\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n",
            type.title, type.name, wrapped(type.summary + " " + type.help, 0));
        for (const ParamType& param : type.params)
            text += fmt::format("| `{}` | {} | {} | {} |\n", param.name, accepted(param),
                                param.required           ? "required"
                                : param.fallback.empty() ? ""
                                                         : "`" + param.fallback + "`",
                                param.help);
        text += fmt::format("\n```json\n{}\n```\n", example(type).dump());
    }
    return text;
}

} // namespace millrace
