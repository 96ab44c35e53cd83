#include "pipeline/lessons/lesson.h"

#include "pipeline/lessons/measures.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace millrace {
namespace {

using Json = nlohmann::json;

void checkKeys(const Json& object, const std::string& what, const TextList& known) {
    if (!object.is_object())
        throw PipelineError(what + " must be an object.");
    for (const auto& [key, value] : object.items())
        if (std::ranges::count(known, key) == 0)
            throw PipelineError(fmt::format("{} has no setting {}.{} It has {}.", what, key,
                                            didYouMean(key, known), fmt::join(known, ", ")));
}

/// One of `choices`, if there are any. Empty if it is absent.
std::string textAt(const Json& object, const std::string& key, const TextList& choices = {}) {
    if (!object.contains(key))
        return {};
    if (!object[key].is_string())
        throw PipelineError(key + " must be a text.");
    const std::string text = object[key];
    if (!choices.empty() && std::ranges::count(choices, text) == 0)
        throw PipelineError(
            fmt::format("{} is {}, but must be one of {}.", key, text, fmt::join(choices, ", ")));
    return text;
}

double numberIn(const Json& value, const std::string& what, double least, double most) {
    if (!value.is_number() || value < least || value > most)
        throw PipelineError(fmt::format("{} must be a number from {} to {}.", what, least, most));
    return value;
}

std::string required(const LessonFiles& files, const std::string& name) {
    if (std::optional<std::string> text = files(name))
        return text->starts_with("\xEF\xBB\xBF") ? text->substr(3) : *text;
    throw PipelineError("The lesson has no file " + name + '.');
}

/// A kernel's source may be the name of a file beside the pipeline.
void readSource(const LessonFiles& files, const std::string& type, std::map<std::string, Param>& params) {
    const auto source = params.find("source");
    const auto* name = source != params.end() ? std::get_if<std::string>(&source->second) : nullptr;
    if (type != "kernel" || name == nullptr || !name->ends_with(".cu") ||
        name->find('\n') != std::string::npos)
        return;
    if (name->find('/') != std::string::npos)
        throw PipelineError("The kernel " + *name + " must lie in the lesson's own folder.");
    std::string text = required(files, *name);
    RE2::GlobalReplace(&text, "\r\n?", "\n");
    source->second = text.substr(0, text.find_last_not_of(" \n") + 1);
}

Lesson::Solution readSolution(const Json& json, const Lesson& lesson, const LessonFiles& files) {
    checkKeys(json, "A solution", {"stages", "kafka", "press"});
    Lesson::Solution solution;
    TextList ids;
    for (const StageSpec& stage : lesson.pipeline.stages)
        ids.push_back(stage.id);
    const Json stages = json.value("stages", Json::object());
    checkKeys(stages, "A solution's stages", ids);
    for (const auto& [id, params] : stages.items()) {
        const std::string& type = lesson.pipeline.find(id)->type;
        const Json stage{{"id", id}, {"type", type}, {"params", params}};
        solution.params[id] = parsePipeline(Json{{"millrace", 1}, {"stages", Json::array({stage})}}.dump())
                                  .stages.front()
                                  .params;
        readSource(files, type, solution.params[id]);
    }
    if (json.contains("kafka"))
        applyLabSettings({}, solution.kafka = json["kafka"].dump());
    if (const std::string press = textAt(json, "press", {"burst", "poison", "elect"}); !press.empty())
        solution.press = press == "burst"    ? LabAction::Burst
                         : press == "poison" ? LabAction::Poison
                                             : LabAction::Elect;
    if (!lesson.lab && (solution.press || !solution.kafka.empty()))
        throw PipelineError("Its solution uses the Kafka lab, so the lesson needs a kafka setting.");
    return solution;
}

Lesson::Goal readGoal(const Json& json, const Lesson& lesson, const LessonFiles& files) {
    checkKeys(json, "A goal", {"text", "check", "solution"});
    const Lesson::Goal goal{textAt(json, "text"), textAt(json, "check"),
                            readSolution(json.value("solution", Json::object()), lesson, files)};
    if (goal.text.empty() || goal.check.empty())
        throw PipelineError("It needs a text and a check.");
    const TextList known = measureNames(lesson.pipeline, lesson.lab.has_value());
    const Check check(goal.check);
    for (const std::string& name : check.names())
        if (std::ranges::count(known, name) == 0)
            throw PipelineError(fmt::format("There is no measure {}.{}", name, didYouMean(name, known)));
    return goal;
}

void readTask(const Json& json, Lesson& lesson, const LessonFiles& files) {
    checkKeys(json, "The lesson", {"device", "kafka", "goals"});
    lesson.device = textAt(json, "device", {"cpu", "sim", "auto"});
    if (json.contains("kafka"))
        lesson.lab = applyLabSettings({}, json["kafka"].dump());
    if (!json.contains("goals") || !json["goals"].is_array() || json["goals"].empty())
        throw PipelineError("The lesson needs a list of goals.");
    for (const Json& goal : json["goals"]) {
        try {
            lesson.goals.push_back(readGoal(goal, lesson, files));
        } catch (const std::runtime_error& error) {
            throw PipelineError(fmt::format("Goal {}: {}", lesson.goals.size() + 1, error.what()));
        }
    }
}

} // namespace

LabSettings applyLabSettings(LabSettings settings, const std::string& text) {
    const Json json = Json::parse(text, nullptr, false);
    checkKeys(json, "kafka", {"rate", "skew", "disorder", "key", "consumers", "speed", "stopped"});
    const auto read = [&]<class Number>(const std::string& key, Number& number, double least, double most) {
        number = json.contains(key) ? static_cast<Number>(numberIn(json[key], key, least, most)) : number;
    };
    read("rate", settings.rate, 0, LabSettings::mostRate);
    read("skew", settings.skew, 0, 1);
    read("disorder", settings.disorder, 0, LabSettings::mostDisorder);
    read("consumers", settings.consumers, 0, LabSettings::mostConsumers);
    read("speed", settings.speed, LabSettings::leastSpeed, LabSettings::mostSpeed);
    if (const std::string key = textAt(json, "key", {"customer", "order"}); !key.empty())
        settings.keyByOrder = key == "order";
    if (json.contains("stopped")) {
        settings.stopped.clear();
        for (const Json& broker : json["stopped"])
            settings.stopped.insert(static_cast<int32_t>(numberIn(broker, "A broker", 1, labBrokers)));
    }
    return settings;
}

Lesson readLesson(const LessonFiles& files) {
    Lesson lesson{.text = required(files, "lesson.md")};
    const std::string json = required(files, "pipeline.json");
    try {
        lesson.pipeline = parsePipeline(json);
        lesson.title = lesson.pipeline.title;
        const auto task = lesson.pipeline.extras.extract("lesson");
        if (lesson.title.empty() || !task)
            throw PipelineError("It needs a title, and a lesson with goals.");
        for (StageSpec& stage : lesson.pipeline.stages)
            readSource(files, stage.type, stage.params);
        readTask(Json::parse(task.mapped(), nullptr, false), lesson, files);
    } catch (const PipelineError& error) {
        throw PipelineError(std::string("pipeline.json: ") + error.what());
    }
    return lesson;
}

} // namespace millrace
