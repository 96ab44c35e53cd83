#include "pipeline/flink/samples.h"

#include "pipeline/formats/decoder.h"
#include "pipeline/formats/reading/message_reader.h"
#include "pipeline/formats/survey.h"

#include <re2/re2.h>

#include <algorithm>

namespace millrace::flink {
namespace {

using Batches = std::vector<std::shared_ptr<const RawBatch>>;

Batches readSample(const SourcePlan& plan, SourceContext context) {
    context.sample = surveyedMessages;
    const auto source = plan.open(context);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    Batches batches;
    for (bool finished = false; !finished && !context.stop.stop_requested();) {
        if (std::chrono::steady_clock::now() > deadline)
            throw std::runtime_error("Its messages did not come within 20 s.");
        auto batch = std::make_shared<RawBatch>();
        source->read(*batch, {});
        batch->bytes.append(Decoder::padding, '\0');
        finished = batch->finished;
        if (batch->size() > 0)
            batches.push_back(std::move(batch));
    }
    if (batches.empty())
        throw std::runtime_error("It has no messages.");
    return batches;
}

void noteEncodings(const Batches& batches, Sample& sample) {
    MessageReader reader;
    int64_t plain = 0;
    int64_t untyped = 0;
    for (const auto& batch : batches)
        for (int32_t row = 0; row < batch->size(); ++row) {
            const Reading& value = reader.readValue(*batch, row);
            if (value.encoding == Encoding::Tombstone)
                sample.hasTombstones = true;
            else if (value.envelope != Envelope::None)
                sample.encoding = "JSON in an envelope";
            else if (value.schema != nullptr || !value.schemaId.empty())
                sample.encoding = "written with a schema";
            else
                ++(value.encoding == Encoding::Json ? plain : untyped);
        }
    // A few that are not JSON are bad messages, which both pass over.
    if (sample.encoding.empty() &&
        (untyped > plain || (plain > 0 && sample.schema->format != MessageFormat::Json)))
        sample.encoding = "not JSON objects";
}

void noteOddKeys(const Batches& batches, Sample& sample) {
    static const RE2 oddKey(R"re([{,]\s*"([^"\\]*[.\[][^"\\]*)"\s*:)re");
    std::string key;
    for (const auto& batch : batches)
        for (absl::string_view rest = batch->bytes; RE2::FindAndConsume(&rest, oddKey, &key);)
            sample.oddKeys.insert(key);
}

/// Whether the stage puts the column's values in order, which text would do otherwise than numbers.
bool ranks(const StageSpec& spec, const std::string& name) {
    const std::string column = quoteName(name);
    const std::string select = spec.text("select");
    return spec.text("value") == column || select.find("min(" + column + ")") != std::string::npos ||
           select.find("max(" + column + ")") != std::string::npos;
}

/// Gives each field that is used but has shown no value the first type that every stage accepts.
void guessTypes(const Pipeline& pipeline, const std::filesystem::path& folder, const std::string& source,
                Samples& samples) {
    Sample& sample = samples.at(source);
    const Plan plan = planPipeline(pipeline, schemasOf(samples), folder);
    for (const std::string& name : plan.find(source)->wanted.names) {
        const std::shared_ptr<const Schema> before = sample.schema;
        if (const Schema::Entry* known = before->find(name);
            metadataType(name) || (known && known->type != Type::Null))
            continue;
        const bool ranked =
            std::ranges::any_of(pipeline.stages, [&](const StageSpec& spec) { return ranks(spec, name); });
        for (const Type type :
             {ranked ? Type::Float64 : Type::String, Type::Float64, Type::Int64, Type::Bool, Type::String}) {
            auto trial = std::make_shared<Schema>(*before);
            trial->merge({name, type});
            sample.schema = std::move(trial);
            if (std::ranges::none_of(planPipeline(pipeline, schemasOf(samples), folder).stages,
                                     &PlannedStage::hasError))
                break;
        }
        sample.guessed.push_back(name);
    }
}

} // namespace

Samples takeSamples(const Pipeline& pipeline, const SourceContext& context) {
    Samples samples;
    for (const PlannedStage& stage : planPipeline(pipeline, {}, context.folder).stages) {
        const auto* source = dynamic_cast<const SourcePlan*>(stage.plan.get());
        if (source == nullptr)
            continue;
        Sample& sample = samples[stage.spec.id] = {std::make_shared<const Schema>()};
        try {
            const Batches batches = readSample(*source, context);
            sample.schema = std::make_shared<const Schema>(
                surveyMessages(batches, surveyedMessages, source->format, true));
            noteEncodings(batches, sample);
            noteOddKeys(batches, sample);
        } catch (const std::exception& error) {
            sample.failure = error.what();
        }
    }
    for (const auto& entry : samples)
        guessTypes(pipeline, context.folder, entry.first, samples);
    return samples;
}

Schemas schemasOf(const Samples& samples) {
    Schemas schemas;
    for (const auto& [id, sample] : samples)
        schemas[id] = sample.schema;
    return schemas;
}

} // namespace millrace::flink
