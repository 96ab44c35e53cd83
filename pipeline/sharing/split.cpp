#include "pipeline/sharing/split.h"

#include "pipeline/engine/checkpoint.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/kafka/partition_list.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::sharing {
namespace {

Pipeline feedingSinks(const Plan& plan) {
    std::set<std::string> sinks;
    for (const PlannedStage& stage : plan.stages)
        if (stage.is(Category::Sink))
            sinks.insert(stage.spec.id);
    const std::set<std::string> needed = plan.withAncestors(sinks);
    Pipeline pipeline = plan.runnable();
    std::erase_if(pipeline.stages, [&](const StageSpec& spec) { return !needed.contains(spec.id); });
    return pipeline;
}

bool groupsBy(const StageSpec& window, const std::string& column) {
    return std::ranges::any_of(window.list("by"), [&](const std::string& entry) {
        return entry.find_first_not_of(" \t\r\n") != std::string::npos &&
               sameExpr(parseNamedExpr(entry).expr, Expr::column(column));
    });
}

bool writesJsonLines(const StageSpec& sink) {
    const std::string format = sink.text("format");
    const std::string extension = lowerCase(std::filesystem::path(sink.text("path")).extension().string());
    return format.empty() ? extension != ".csv" && extension != ".parquet" : format == "jsonl";
}

void append(StageSpec& stage, const std::string& param, const std::string& expression, const char* name) {
    TextList entries = stage.list(param);
    entries.push_back(fmt::format("{} as {}", expression, quoteName(name)));
    stage.params[param] = std::move(entries);
}

std::string byPartition(const std::string& cases) {
    return cases.empty() ? "true"
                         : fmt::format("case {}{} else true end", quoteName(Split::partitionColumn), cases);
}

/// True of a window's rows unless an earlier worker has delivered them.
std::string undelivered(const std::string& window, const Marks& marks) {
    std::string cases;
    for (const auto& [partition, mark] : marks)
        if (const auto end = mark.firstOpenEnd.find(window); end != mark.firstOpenEnd.end())
            cases += fmt::format(" when {} then {} >= {} or epoch_us(window_end) >= {}", partition,
                                 quoteName(Split::lastOffsetColumn), mark.read, end->second);
    return byPartition(cases);
}

std::string notClosed(const std::string& window, const Marks& marks) {
    std::string cases;
    for (const auto& [partition, mark] : marks)
        if (const auto end = mark.closedThrough.find(window); end != mark.closedThrough.end())
            cases += fmt::format(" when {} then epoch_us(window_end) > {}", partition, end->second);
    return byPartition(cases);
}

} // namespace

Split::Split(const Pipeline& pipeline, const std::filesystem::path& folder)
    : pipeline_(feedingSinks(planPipeline(pipeline, {}, folder))) {
    const Plan plan = planPipeline(pipeline_, {}, folder);
    TextList reasons;
    findStream(plan, reasons);
    for (const PlannedStage& stage : plan.stages) {
        const std::string reason =
            stage.sources.contains(stream_) ? refusal(plan, stage)
            : !stream_.empty() && movesWithTime(stage.spec.text("from")) && stage.is(Category::Source)
                ? "A table is read afresh whenever partitions move, so it would forget keys. Read it from a "
                  "fixed place."
                : "";
        if (!reason.empty())
            reasons.push_back(fmt::format("Stage {}: {}", stage.spec.id, reason));
    }
    if (!reasons.empty())
        throw PipelineError(fmt::format("A group cannot share this pipeline.\n{}", fmt::join(reasons, "\n")));
}

void Split::findStream(const Plan& plan, TextList& reasons) {
    std::set<std::string> streams;
    for (const PlannedStage& stage : plan.stages)
        if (stage.is(Category::Sink))
            streams.insert(stage.rowSources.begin(), stage.rowSources.end());
    if (streams.empty())
        reasons.emplace_back("It writes nothing. Add a write_topic or write_file stage.");
    else if (streams.size() > 1)
        reasons.push_back(fmt::format("A group shares one topic, but the rows of {} are written. Only a "
                                      "Join's table may come from another source.",
                                      fmt::join(streams, " and ")));
    else
        stream_ = *streams.begin();
}

std::string Split::refusal(const Plan& plan, const PlannedStage& stage) {
    const StageSpec& spec = stage.spec;
    if (stage.is(Category::Source)) {
        if (spec.type != "kafka")
            return "Only a Kafka topic has partitions to share, so every worker would read all of it.";
        if (const ReadEnd until = parseUntil(spec.text("until"));
            until.kind == ReadEnd::Time && until.value > kafka::wallMicros())
            return "The workers need to know where to stop, so until cannot lie in the future.";
        return parsePartitions(spec.text("partitions")).partitions.empty()
                   ? ""
                   : "The group deals the partitions out, so leave partitions empty.";
    }
    if (spec.type == "write_file" && !writesJsonLines(spec))
        return "Its file is complete only once it is closed, so a worker that dies would lose rows. Write "
               "jsonl.";
    if (stage.is(Category::Sink) || !stage.plan->keepsState())
        return {};
    if (const int port = stage.type->tablePort; port >= 0)
        return plan.stages[stage.inputs[port]].sources.contains(stream_)
                   ? "Its table comes from the shared topic, of which a worker sees only a part. Give the "
                     "table a source of its own."
                   : "";
    if (dynamic_cast<const HoldsGroups*>(stage.plan.get()) != nullptr)
        return refuseWindow(plan, stage);
    return fmt::format(
        "{} remembers earlier rows. Each worker would see only those of its own partitions, and "
        "would start afresh whenever a partition moves.",
        stage.type->title);
}

std::string Split::refuseWindow(const Plan& plan, const PlannedStage& stage) {
    const Shape& input = plan.stages[stage.input()].plan->output;
    if (!input.messages || input.computed.contains("_offset") || input.computed.contains("_partition"))
        return "Its rows no longer have their partition and offset, so it cannot tell which messages an open "
               "window needs.";
    const bool perPartition = groupsBy(stage.spec, "_partition");
    if (!perPartition && (!groupsBy(stage.spec, "_key") || input.computed.contains("_key")))
        return "A window's rows may lie in several partitions, and each worker would write its own part as "
               "the whole. Add the message's own _key or _partition to by.";
    if (!perPartition)
        provisos_.push_back(fmt::format("Stage {} relies on each key staying in one partition. Messages "
                                        "without a key give a row for each partition.",
                                        stage.spec.id));
    for (const Field& column : stage.plan->output.columns)
        windowColumns_[stage.spec.id].push_back(quoteName(column.name));
    return {};
}

TextList Split::windows() const {
    TextList ids;
    for (const auto& entry : windowColumns_)
        ids.push_back(entry.first);
    return ids;
}

Pipeline Split::forShare(const Marks& marks) const {
    Pipeline share = pipeline_;
    TextList partitions;
    for (const auto& [partition, mark] : marks)
        partitions.push_back(spellPartition(partition, mark.stop < 0 ? OffsetSpan{mark.offset}
                                                                     : OffsetSpan{mark.offset, mark.stop}));
    auto& params = share.find(stream_)->params;
    params["partitions"] = fmt::to_string(fmt::join(partitions, ","));
    params["from"] = "beginning";
    params["until"] = marks.begin()->second.stop < 0 ? "" : "end";

    // What a worker wrote before has been committed, so it must stay.
    for (StageSpec& stage : share.stages)
        if (stage.type == "write_file")
            stage.params["existing"] = "append";

    for (const auto& [id, columns] : windowColumns_) {
        StageSpec& window = *share.find(id);
        if (window.text("select").find_first_not_of(" \t\r\n") == std::string::npos)
            window.params["select"] = findStageType(window.type)->param("select")->fallback;
        append(window, "by", "_partition", partitionColumn);
        append(window, "select", "min(_offset)", firstOffsetColumn);
        append(window, "select", "max(_offset)", lastOffsetColumn);
        const std::string fresh = share.freeId(id + "/undelivered");
        const std::string plain = share.freeId(id + "/columns");
        for (StageSpec& stage : share.stages)
            std::ranges::replace(stage.inputs, id, plain);
        share.stages.push_back({fresh, "filter", {id}, {{"where", undelivered(id, marks)}}});
        share.stages.push_back({lateFilterOf(id), "filter", {fresh}, {{"where", notClosed(id, marks)}}});
        share.stages.push_back({plain, "compute", {lateFilterOf(id)}, {{"keep", columns}}});
    }
    return share;
}

} // namespace millrace::sharing
