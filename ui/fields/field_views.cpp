#include "ui/fields/field_views.h"

#include "pipeline/expr/expr.h"
#include "pipeline/formats/schema.h"
#include "pipeline/stages/time/time_param.h"
#include "pipeline/text/text.h"

#include <algorithm>

namespace millrace {
namespace {

/// So few different whole numbers, among many, are codes rather than measurements.
constexpr int64_t mostCodes = 12;
constexpr int64_t windowsAcross = 100;

/// The views get no titles of their own, which an edit would make wrong, so this name is what they show.
std::string nameOfMean(std::string value) {
    std::erase(value, '"');
    std::ranges::replace_if(
        value, [](char letter) { return letter == '.' || letter == '[' || letter == ']' || letter == ' '; },
        '_');
    return quoteName("mean_" + value);
}

bool readsTopic(const StageSpec& stage, const std::string& topic) {
    return stage.text("topic") == topic || std::filesystem::path(stage.text("path")).filename() == topic;
}

} // namespace

std::optional<StageSpec> viewOfField(const FieldProfile& field, const Pipeline& pipeline,
                                     const Snapshot& snapshot) {
    const auto source = std::ranges::find_if(pipeline.stages, [&](const StageSpec& stage) {
        const auto status = snapshot.stages.find(stage.id);
        return status != snapshot.stages.end() && status->second.schema && readsTopic(stage, field.topic);
    });
    if (source == pipeline.stages.end() || field.kinds.empty() || field.kinds[0].kind >= DatumKind::List)
        return std::nullopt;
    const StageStatus& status = snapshot.stages.at(source->id);
    const std::string& timeField = status.schema->timeField;
    const std::string name = quoteName(field.name);
    const DatumKind kind = field.kinds[0].kind;
    const auto view = [&](const char* type, std::map<std::string, Param> params) {
        return StageSpec{.type = type, .inputs = {source->id}, .params = std::move(params)};
    };

    if (kind == DatumKind::Timestamp || field.name == timeField)
        return view("time_series", {{"time", name}, {"value", "1"}});
    const bool isCode = kind == DatumKind::Integer && field.distinct <= mostCodes &&
                        field.messages - field.nulls > 10 * field.distinct;
    if (isCode || kind < DatumKind::Integer || kind > DatumKind::Decimal)
        return view("bar", {{"label", name}, {"value", "count(*)"}});
    if (!timeField.empty())
        return view("time_series", {{"time", quoteName(timeField)}, {"value", name}});
    return view(status.coverage.from == noTime ? "histogram" : "time_series", {{"value", name}});
}

std::vector<StageSpec> withSummary(StageSpec view, const Snapshot& snapshot) {
    const auto source = view.inputs.empty() ? snapshot.stages.end() : snapshot.stages.find(view.inputs[0]);
    if (view.type != "time_series" || source == snapshot.stages.end() || !source->second.schema)
        return {view};
    // The schema knows only the first messages.
    const Coverage& read = source->second.coverage;
    const int64_t span =
        std::max(source->second.schema->timeSpan, read.from == noTime ? 0 : read.to - read.from);
    const std::string value = view.text("value");
    const bool counts = value == "1";
    const std::string result = counts ? "messages" : nameOfMean(value);
    StageSpec window{
        .type = "window",
        .inputs = view.inputs,
        .params = {{"size", formatDuration(roundDuration(span / windowsAcross))},
                   {"select", TextList{(counts ? "count(*)" : "avg(" + value + ")") + " as " + result}}}};
    if (auto time = view.params.extract("time"))
        window.params.insert(std::move(time));
    view.params["value"] = result;
    return {window, view};
}

} // namespace millrace
