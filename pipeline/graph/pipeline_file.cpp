// Reads and writes the pipeline file.
#include "pipeline/files/replace_file.h"
#include "pipeline/graph/pipeline.h"
#include "pipeline/graph/stage_type.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace millrace {
namespace {

using Json = nlohmann::ordered_json;
constexpr int formatVersion = 1;
constexpr int maxNesting = 64;
constexpr size_t maxStages = 1'000;
constexpr size_t maxFileBytes = 16 << 20;

Json parseJson(std::string_view text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw PipelineError("The file is UTF-16 text. Save it as UTF-8.");
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos)
        throw PipelineError("The file is empty.");
    try {
        return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
            if (depth > maxNesting)
                throw PipelineError(fmt::format("The JSON is nested more than {} deep.", maxNesting));
            return true;
        });
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        throw PipelineError(
            fmt::format("It is not valid JSON: {}.", cause.substr(cause.find("] ") + 2, 200)));
    }
}

std::string readText(const Json& value, const std::string& what) {
    if (value.is_structured() || value.is_null())
        throw PipelineError(fmt::format("{} must be text, not {}.", what, value.type_name()));
    return value.is_string() ? value.get<std::string>() : value.dump();
}

TextList readList(const Json& value, const std::string& what) {
    if (!value.is_array())
        return {readText(value, what)};
    TextList list;
    for (const Json& item : value)
        list.push_back(readText(item, what + ": each entry"));
    return list;
}

void readParams(const Json& params, StageSpec& stage, const std::string& what) {
    if (!params.is_object())
        throw PipelineError(fmt::format("{}: \"params\" must be an object.", what));
    for (const auto& [name, value] : params.items()) {
        const std::string place = fmt::format("{}: parameter \"{}\"", what, name);
        if (value.is_array())
            stage.params[name] = readList(value, place);
        else if (!value.is_null())
            stage.params[name] = readText(value, place);
    }
}

StageSpec readStage(const Json& json, size_t number) {
    if (!json.is_object())
        throw PipelineError(fmt::format("Stage {} must be an object.", number));
    StageSpec stage;
    if (json.contains("id"))
        stage.id = readText(json["id"], fmt::format("The id of stage {}", number));
    if (stage.id.empty())
        throw PipelineError(fmt::format("Stage {} has no \"id\".", number));
    const std::string what = "Stage " + stage.id;
    for (const auto& [key, value] : json.items()) {
        if (key == "type")
            stage.type = readText(value, what + ": \"type\"");
        else if (key == "inputs")
            stage.inputs = readList(value, what + ": \"inputs\"");
        else if (key == "params")
            readParams(value, stage, what);
        else if (key == "position" && value.is_array() && value.size() == 2 && value[0].is_number() &&
                 value[1].is_number())
            stage.position = Position{value[0].get<double>(), value[1].get<double>()};
        else if (key == "position")
            throw PipelineError(what + ": \"position\" must be two numbers, as in [120, 40].");
        else if (key == "bypass" && value.is_boolean())
            stage.bypassed = value;
        else if (key == "bypass")
            throw PipelineError(what + ": \"bypass\" must be true or false.");
        else if (key == "note")
            stage.note = readText(value, what + ": \"note\"");
        else if (key != "id")
            stage.extras[key] = value.dump();
    }
    if (stage.type.empty())
        throw PipelineError(what + " has no \"type\".");
    return stage;
}

std::string quote(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string quote(const TextList& list) {
    TextList quoted;
    for (const std::string& item : list)
        quoted.push_back(quote(item));
    return fmt::format("[{}]", fmt::join(quoted, ", "));
}

/// One line for the stage and one for each parameter, in the form's order, so that edits diff well.
std::string writeStage(const StageSpec& stage) {
    std::string text = fmt::format(R"(  {{"id": {}, "type": {})", quote(stage.id), quote(stage.type));
    if (!stage.inputs.empty())
        text += ", \"inputs\": " + quote(stage.inputs);
    if (stage.position)
        text += fmt::format(", \"position\": [{}, {}]", stage.position->x, stage.position->y);
    if (stage.bypassed)
        text += ", \"bypass\": true";
    if (!stage.note.empty())
        text += ", \"note\": " + quote(stage.note);
    for (const auto& [key, json] : stage.extras)
        text += fmt::format(", {}: {}", quote(key), json);

    TextList lines;
    auto remaining = stage.params;
    const auto write = [&](const std::string& name) {
        if (const auto entry = remaining.extract(name))
            lines.push_back(
                fmt::format("{}: {}", quote(name),
                            std::visit([](const auto& value) { return quote(value); }, entry.mapped())));
    };
    if (const StageType* type = findStageType(stage.type))
        for (const ParamType& param : type->params)
            write(param.name);
    for (const auto& param : stage.params)
        write(param.first);
    if (!lines.empty())
        text += fmt::format(", \"params\": {{\n    {}\n  }}", fmt::join(lines, ",\n    "));
    return text + "}";
}

} // namespace

Pipeline parsePipeline(std::string_view text) {
    const Json json = parseJson(text);
    if (!json.is_object() || !json.contains("millrace"))
        throw PipelineError(
            R"(It is not a Millrace pipeline, which starts with {"millrace": 1, "stages": [.)");
    if (!json["millrace"].is_number())
        throw PipelineError(R"("millrace" must be the number of the format version, as in "millrace": 1.)");
    if (json["millrace"] != formatVersion)
        throw PipelineError(fmt::format(
            "It has format version {}, and this Millrace reads version {}.{}", json["millrace"].dump(),
            formatVersion, json["millrace"] > formatVersion ? " Open it with a newer Millrace." : ""));
    if (!json.contains("stages") || !json["stages"].is_array())
        throw PipelineError("It has no list of \"stages\".");
    if (json["stages"].size() > maxStages)
        throw PipelineError(
            fmt::format("It has {} stages, and the limit is {}.", json["stages"].size(), maxStages));

    Pipeline pipeline;
    for (const Json& entry : json["stages"]) {
        StageSpec stage = readStage(entry, pipeline.stages.size() + 1);
        if (pipeline.find(stage.id) != nullptr)
            throw PipelineError(fmt::format("Two stages have the id {}.", stage.id));
        pipeline.stages.push_back(std::move(stage));
    }
    for (const auto& [key, value] : json.items()) {
        if (key == "title")
            pipeline.title = readText(value, "\"title\"");
        else if (key != "millrace" && key != "stages")
            pipeline.extras[key] = value.dump();
    }
    return pipeline;
}

Pipeline loadPipeline(const std::filesystem::path& path) {
    try {
        std::error_code ignored;
        if (std::filesystem::is_directory(path, ignored))
            throw PipelineError("It is a folder.");
        std::ifstream file(path, std::ios::binary);
        if (!file)
            throw PipelineError(fmt::format("{}.", std::strerror(errno)));
        std::string text;
        for (std::array<char, 65'536> block{}; file.read(block.data(), block.size()).gcount() > 0;)
            if (text.append(block.data(), file.gcount()).size() > maxFileBytes)
                throw PipelineError("It is over 16 MiB, too large to be a pipeline.");
        return parsePipeline(text);
    } catch (const PipelineError& error) {
        throw PipelineError(fmt::format("Cannot open {}. {}", path.string(), error.what()));
    }
}

std::string toJson(const Pipeline& pipeline) {
    std::string text = fmt::format("{{\"millrace\": {}, ", formatVersion);
    if (!pipeline.title.empty())
        text += fmt::format("\"title\": {}, ", quote(pipeline.title));
    TextList stages;
    for (const StageSpec& stage : pipeline.stages)
        stages.push_back(writeStage(stage));
    text += fmt::format("\"stages\": [\n{}\n]", fmt::join(stages, ",\n"));
    for (const auto& [key, json] : pipeline.extras)
        text += fmt::format(",\n{}: {}", quote(key), json);
    return text + "}\n";
}

void savePipeline(const Pipeline& pipeline, const std::filesystem::path& path) {
    const std::string text = toJson(pipeline);
    try {
        replaceFile(path, [&](const WriteBytes& write) { write(text); });
    } catch (const std::runtime_error& error) {
        throw PipelineError(error.what());
    }
}

} // namespace millrace
