// How a run's history goes into a capture, and comes back from one.
#include "pipeline/engine/run/run.h"
#include "pipeline/formats/survey.h"
#include "pipeline/profile/profiler.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {

Capture Run::capture(const Pipeline& document) const {
    Capture capture{document};
    std::map<const Feed*, size_t> sources;
    for (const FedBatch& batch : history_.all()) {
        const StageSpec& running = batch.feed->spec;
        StageSpec* stage = capture.pipeline.find(running.id);
        const auto schema = schemas_.find(running.id);
        if (stage == nullptr || schema == schemas_.end())
            continue;
        const auto [source, isNew] = sources.emplace(batch.feed.get(), capture.sources.size());
        if (isNew) {
            // An edit of the source may not have applied.
            stage->params = running.params;
            capture.sources.push_back({running.id, *schema->second, {}, batch.coverage.skipped});
        }
        if (batch.raw->formats)
            capture.sources[source->second].formats = batch.raw->formats;
        capture.batches.push_back({source->second, batch.raw});
    }
    return capture;
}

void Run::play(const Pipeline& document, const Capture& capture) {
    reading_ = false;
    history_.setLimit(SIZE_MAX);
    std::vector<Inlet*> inlets;
    for (const Capture::Source& source : capture.sources) {
        Inlet& inlet = *inlets.emplace_back(&inlets_[source.id]);
        inlet.feed = std::make_shared<Feed>();
        inlet.feed->spec = *capture.pipeline.find(source.id);
        inlet.finished = true;
        std::vector<std::shared_ptr<const RawBatch>> own;
        for (const auto& batch : capture.batches)
            if (batch.source + 1 == inlets.size())
                own.push_back(batch.raw);
        Schema schema = source.schema;
        schema.samples = surveyMessages(own, surveyedMessages, schema.format, true).samples;
        schemas_[source.id] = std::make_shared<const Schema>(std::move(schema));
    }
    ++schemaVersion_;
    for (const auto& [source, raw] : capture.batches) {
        Inlet& inlet = *inlets[source];
        FedBatch batch{inlet.feed, raw};
        history_.enrol(batch);
        batch.coverage = coverageOf(*raw, 0, raw->size(), capture.sources[source].skipped + inlet.messages);
        inlet.messages += raw->size();
        inlet.partitions = raw->partitions;
        meter_.addBatch(raw->size(), raw->offsets.back(), 0);
        if (options_.profiler)
            options_.profiler->add(raw);
        history_.add(std::move(batch));
    }
    // Every stage is new to the run, so this is an edit, which reads nothing and reaches no sink.
    edit(document);
    for (const StageSpec& stage : document.stages)
        if (const StageType* type = findStageType(stage.type);
            type != nullptr && type->category == Category::Source && !inlets_.contains(stage.id))
            journal_.addNotice(
                fmt::format("The capture has no messages for stage {} as it is now set.", stage.id));
}

} // namespace millrace
