#include "pipeline/inspect/offline_run.h"

namespace millrace {
namespace {

/// A capture has all the columns that its run had found.
const Schemas& refuseToLearn(const PlannedStage& stage, const std::vector<Field>& /*columns*/) {
    throw std::runtime_error("Stage " + stage.spec.id +
                             " is still finding its columns. Try again in a moment.");
}

} // namespace

OfflineRun::OfflineRun(const Capture& capture, std::shared_ptr<Device> device,
                       const std::filesystem::path& folder)
    : capture_(capture), graph_(std::move(device), folder, refuseToLearn) {
    for (const Capture::Source& source : capture.sources)
        schemas_[source.id] = std::make_shared<const Schema>(source.schema);
    graph_.load(withoutBypassed(capture.pipeline), schemas_);
    graph_.failAtLimits();
    std::set<std::string> all;
    for (const PlannedStage& stage : graph_.plan().stages)
        all.insert(stage.spec.id);
    runOnly(all);
    replan();
}

void OfflineRun::runOnly(const std::set<std::string>& ids) {
    std::set<std::string> others;
    for (const PlannedStage& stage : graph_.plan().stages)
        if (!ids.contains(stage.spec.id) || stage.is(Category::Sink))
            others.insert(stage.spec.id);
    graph_.skip(std::move(others));
}

void OfflineRun::replan() {
    decodePlans_.clear();
    for (const auto& [id, schema] : schemas_)
        if (const PlannedStage* source = graph_.plan().find(id); source != nullptr && source->plan)
            decodePlans_.try_emplace(id, *schema, source->wanted);
}

void OfflineRun::feed(const Capture::Batch& batch, int32_t begin, int32_t end) {
    const std::string& id = capture_.sources.at(batch.source).id;
    const RawBatch& raw = *(latest_[batch.source] = batch.raw);
    while (begin < end && decodePlans_.contains(id)) {
        Decoded decoded = decoder_.decode(graph_.device(), raw, begin, end, decodePlans_.at(id));
        Batch step{.partitions = raw.partitions, .now = raw.receivedAt, .partial = decoded.end < raw.size()};
        if (decoded.rows.rows.capacity > 0)
            step.rows = std::move(decoded.rows);
        graph_.feed(id, step);
        graph_.takeProblems();
        begin = decoded.end;
        if (decoded.changes.empty() && !decoded.becomesJson)
            continue;
        auto schema = std::make_shared<Schema>(*schemas_.at(id));
        schema->format = decoded.becomesJson ? MessageFormat::Json : schema->format;
        for (const Schema::Entry& change : decoded.changes)
            schema->merge(change);
        schemas_[id] = std::move(schema);
        graph_.replan(schemas_);
        replan();
    }
}

void OfflineRun::finish(size_t source) {
    const auto latest = latest_.find(source);
    if (latest == latest_.end())
        return;
    std::vector<PartitionProgress> partitions = latest->second->partitions;
    for (PartitionProgress& partition : partitions)
        partition.atEnd = partition.finished = true;
    graph_.feed(capture_.sources[source].id,
                {.partitions = partitions, .now = latest->second->receivedAt, .finished = true});
}

} // namespace millrace
