#include "pipeline/flink/job.h"

#include "pipeline/flink/draft.h"
#include "pipeline/kafka/client/waiting.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

using namespace flink;
using Translation = std::string (*)(const Step&);

/// Null if there is none.
Translation translationOf(const PlannedStage& stage) {
    static const std::map<std::string, Translation> known{
        {"kafka", kafkaSource},      {"file", fileSource},    {"filter", filter},
        {"compute", flink::compute}, {"union", unionAll},     {"join", join},
        {"window", window},          {"group", group},        {"top", top},
        {"write_topic", topicSink},  {"write_file", fileSink}};
    const auto found = known.find(stage.spec.type);
    return found != known.end() ? found->second : stage.is(Category::View) ? printSink : nullptr;
}

void refuseIfAny(const TextList& reasons) {
    if (!reasons.empty())
        throw PipelineError(
            fmt::format("This pipeline cannot be exported to Flink.\n{}", fmt::join(reasons, "\n")));
}

Plan validPlan(const Pipeline& pipeline, const Schemas& schemas, const std::filesystem::path& folder) {
    Plan plan = planPipeline(pipeline, schemas, folder);
    TextList errors;
    for (const PlannedStage& stage : plan.stages)
        if (stage.hasError())
            errors.push_back(
                fmt::format("Stage {}: {}", stage.spec.id, stage.findings.diagnostics.front().message));
    refuseIfAny(errors);
    return plan;
}

/// The sinks and what feeds them. With no sink, the views take their place.
Pipeline exportedPart(const Pipeline& document, const std::filesystem::path& folder, TextList& notes) {
    Pipeline pipeline = withoutBypassed(document);
    const Plan plan = planPipeline(pipeline, {}, folder);
    std::set<std::string> ends;
    for (const Category category : {Category::Sink, Category::View})
        if (ends.empty())
            for (const PlannedStage& stage : plan.stages)
                if (stage.is(category) || stage.type == nullptr)
                    ends.insert(stage.spec.id);
    if (ends.empty())
        refuseIfAny({"It has no result. Add a Write topic stage."});
    const std::set<std::string> needed = plan.withAncestors(ends);
    for (const StageSpec& stage : document.stages)
        if (!needed.contains(stage.id))
            notes.push_back(fmt::format("Stage {} is left out, since {}.", stage.id,
                                        stage.bypassed ? "it is bypassed" : "nothing is written from it"));
    std::erase_if(pipeline.stages, [&](const StageSpec& stage) { return !needed.contains(stage.id); });
    return pipeline;
}

/// The statements of each stage, from the sources down.
TextList translateStages(Draft& draft) {
    TextList statements;
    TextList reasons;
    for (auto stage = draft.plan.stages.rbegin(); stage != draft.plan.stages.rend(); ++stage) {
        try {
            const Translation translation = translationOf(*stage);
            if (translation == nullptr)
                throw NoEquivalent(stage->type->title + " has no equivalent in Flink SQL.");
            statements.push_back(translation({draft, *stage}));
        } catch (const NoEquivalent& error) {
            reasons.insert(reasons.begin(), fmt::format("Stage {}: {}", stage->spec.id, error.what()));
        }
    }
    refuseIfAny(reasons);
    std::ranges::reverse(statements);
    std::ranges::reverse(draft.inserts);
    std::ranges::reverse(draft.notes);
    return statements;
}

/// How Flink differs, as far as the statements use that.
void addDifferences(const std::string& statements, bool batch, TextList& notes) {
    const auto uses = [&](const char* words) { return statements.find(words) != std::string::npos; };
    if (uses("BIGINT"))
        notes.emplace_back("A BIGINT field cuts a fraction off, so make any that may have one a DOUBLE. "
                           "Integer overflow wraps round.");
    if (uses("TIMESTAMP"))
        notes.emplace_back("Times are cut to milliseconds.");
    if (uses("REGEXP_EXTRACT"))
        notes.emplace_back("Text is read as a time only in ISO 8601.");
    if (uses("DOUBLE") && uses(" AS STRING)"))
        notes.emplace_back("As text, a float from 10 million up or below 0.001 has an exponent.");
    if (uses("WATERMARK") && !batch)
        notes.emplace_back("Only later rows close a window, so a quiet topic keeps its last ones. One row "
                           "from the far future makes the rest late.");
}

/// A line's end in a name would end the comment.
std::string comment(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
    return "-- " + text + "\n";
}

std::string settingsFor(const Pipeline& pipeline, bool batch) {
    Options settings{{"pipeline.name", pipeline.title.empty() ? "Millrace" : pipeline.title},
                     {"table.local-time-zone", "UTC"},
                     {"execution.runtime-mode", batch ? "batch" : "streaming"}};
    if (!batch)
        settings.insert(settings.end(), {{"table.exec.source.idle-timeout", "5 s"},
                                         {"execution.checkpointing.interval", "10 s"}});
    std::string sql;
    for (const auto& [name, value] : settings)
        sql += fmt::format("SET {} = {};\n", textLiteral(name), textLiteral(value));
    return sql;
}

} // namespace

FlinkJob exportToFlink(const Pipeline& document, const SourceContext& context) {
    FlinkJob job;
    const Pipeline pipeline = exportedPart(document, context.folder, job.notes);
    validPlan(pipeline, {}, context.folder);
    const Samples samples = takeSamples(pipeline, context);
    const Plan plan = validPlan(pipeline, schemasOf(samples), context.folder);
    // Flink has sessions only when streaming.
    const bool batch = std::ranges::all_of(plan.stages, [](const PlannedStage& stage) {
        return stage.is(Category::Source) ? stage.plan->output.bounded : stage.spec.text("gap").empty();
    });
    Draft draft{plan, samples, context, kafka::wallMicros(), batch};
    const TextList statements = translateStages(draft);
    job.notes.insert(job.notes.end(), draft.notes.begin(), draft.notes.end());
    addDifferences(fmt::to_string(fmt::join(statements, "")), batch, job.notes);

    job.sql = comment("A job for Flink 2.2 with its Kafka connector. Run it with: sql-client.sh -f FILE");
    for (const std::string& note : job.notes)
        job.sql += comment(note);
    job.sql += fmt::format("\n{}{}\nEXECUTE STATEMENT SET BEGIN\n{}END;\n", settingsFor(pipeline, batch),
                           fmt::join(statements, ""), fmt::join(draft.inserts, ""));
    return job;
}

} // namespace millrace
