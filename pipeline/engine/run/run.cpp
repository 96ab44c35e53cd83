// The way of a batch through a run. The other run_*.cpp files have the rest of it.
#include "pipeline/engine/run/run.h"

#include "kernels/out_of_memory.h"
#include "pipeline/formats/survey.h"
#include "pipeline/profile/profiler.h"
#include "pipeline/timing/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// Only the fields in use are decoded, so a few messages are looked at now and then for the others.
constexpr int64_t microsBetweenSurveys = 500'000;
constexpr int32_t resurveyedMessages = 20;
/// At a stop. What is left then counts as not read.
constexpr int64_t microsToTakeInRest = 400'000;

/// In a replay, drops the problems of fields whose problems in this batch were counted before.
void keepUncounted(Problems& problems, const std::set<std::string>& counted) {
    for (const Problem& problem : problems.listed)
        if (counted.contains(problem.field))
            problems.kinds.erase(problem.kind);
    std::erase_if(problems.listed, [&](const Problem& problem) { return counted.contains(problem.field); });
    std::erase_if(problems.counts, [&](const auto& entry) { return counted.contains(entry.first); });
}

} // namespace

Run::Run(std::shared_ptr<Device> device, EngineOptions options, std::filesystem::path folder,
         Doorbell& doorbell, const Ending& ending)
    : device_(std::move(device)), options_(std::move(options)), folder_(std::move(folder)),
      doorbell_(doorbell), deadline_(ending.deadline),
      graph_(device_, folder_, learning(), {options_.connect, ending}),
      // With no window, history serves only to recover from a GPU's lack of memory.
      history_(options_.headless && device_->info().kind == "cpu" ? 0 : options_.historyBytes),
      pool_(device_, doorbell), sequencer_(pool_, doorbell) {
    graph_.reportTo(options_.timeline);
    limitColumns();
}

void Run::setHistoryLimit(size_t bytes) {
    options_.historyBytes = bytes;
    // With nothing coming in, dropping messages would only lose them.
    if (reading_)
        history_.setLimit(bytes);
    limitColumns();
}

/// Kept columns only save time, so they must never be what fills a device.
void Run::limitColumns() {
    const bool wanted = !options_.headless && mostRows_ == std::numeric_limits<int32_t>::max();
    const size_t room = device_->info().memory.value_or(SIZE_MAX) / 4;
    history_.columns().setLimit(wanted ? std::min(options_.historyBytes / 2, room) : 0);
}

bool Run::step() {
    if (halted_)
        return false;
    bool worked = stepReplay();
    if (rebuilding_)
        return worked;
    try {
        worked = stepRewind() || worked;
        worked = stepInquiries() || worked;
    } catch (const OutOfDeviceMemory&) {
        // The live stages had no part in it, and must not be rebuilt for it.
        rewind_.reset();
        endInquiries();
        updateDecodePlans();
        journal_.addNotice(
            "The device has too little memory to look into history beside the running stages.");
        worked = true;
    }
    const bool admits = reading_ && !current_ && !waitsForSinks(false);
    if (const auto arrival = admits ? sequencer_.pop() : std::nullopt) {
        admit(*arrival);
        worked = true;
    }
    if (current_) {
        finishCurrent();
        worked = true;
    }
    if (unreconciled_ && !current_) {
        reconcile();
        worked = true;
    }
    if (reading_ && finished() && !waitsForSinks(true))
        endReading();
    return worked || (!reading_ && unreconciled_);
}

bool Run::stepReplay() {
    int count = 0;
    for (; replay_ && count < replayedForEachLive; ++count) {
        int32_t row = 0;
        if (replay_->caughtUp() && !replay_->startOverIfShort(history_, device_)) {
            if (rebuilding_ && current_ && current_->row > 0)
                pass(replay_->graph(), *current_->job, row, current_->row);
            finishReplay();
        } else if (const auto job = replay_->pop()) {
            pass(replay_->graph(), *job, row, job->batch.raw->size());
        } else {
            break;
        }
    }
    return count > 0;
}

void Run::admit(const Arrival& arrival) {
    const auto inlet = inlets_.find(arrival.batch.feed->spec.id);
    if (inlet == inlets_.end() || inlet->second.feed != arrival.batch.feed)
        return;
    if (!arrival.failure.empty())
        throw std::runtime_error(arrival.failure);
    if (arrival.survey)
        setSchema(inlet->first, *arrival.survey);
    for (const std::string& notice : arrival.batch.raw->notices)
        journal_.addNotice(notice);
    journal_.addMissed(arrival.batch.raw->missed);
    FedBatch& batch = arrival.job->batch;
    // Where something else keeps the queue full, a stage that skips must still get a batch now and then.
    if (size_t& inARow = inlet->second.overtakenInARow; batch.raw->size() > 0) {
        batch.overtaken = inARow < 2 * pool_.depth() && sequencer_.holdsMessagesOf(*batch.feed);
        inARow = batch.overtaken ? inARow + 1 : 0;
    }
    history_.enrol(batch);
    batch.coverage = coverageOf(*batch.raw, 0, batch.raw->size(), inlet->second.messages);
    current_ = {arrival.job};
}

void Run::finishCurrent() {
    const FedBatch batch = current_->job->batch;
    const RawBatch& raw = *batch.raw;
    pass(graph_, *current_->job, current_->row, raw.size());
    if (current_->row < raw.size())
        return;
    current_.reset();

    Inlet& inlet = inlets_.at(batch.feed->spec.id);
    inlet.messages += raw.size();
    inlet.partitions = raw.partitions;
    inlet.finished = raw.finished;
    inlet.lastWord = raw.size() == 0 && !raw.notices.empty() ? raw.notices.back() : "";
    inlet.heardAt = steadyMicros();
    inlet.catchUp.take(raw.partitions);
    meter_.addBatch(raw.size(), raw.offsets.back(), options_.clock() - raw.receivedAt);
    history_.add(batch);
    if (options_.profiler)
        options_.profiler->add(batch.raw);
    if (replay_)
        replay_->append(batch);
    if (peek_)
        peek_->append(batch);
    if (!options_.headless)
        surveyAgain(inlet, batch);
    else if (!history_.complete())
        history_.close();
}

/// Takes the columns that are kept or were decoded ahead, if they are what is wanted.
Decoded Run::decode(DecodeJob& job, int32_t row, int32_t end) {
    const RawBatch& raw = *job.batch.raw;
    const auto plan = job.batch.feed->decodePlan.load();
    Decoded decoded = std::exchange(job.result, {});
    const std::shared_ptr<QueuedDecode> queued = std::move(job.queued);
    const bool guessed = std::exchange(job.plan, nullptr) == plan && job.device == device_;
    if (row == end)
        return {.end = end};
    if (const Table* kept = row == 0 && end == raw.size() ? history_.columns().find(job.batch) : nullptr)
        return {.rows = *kept, .end = end};
    if (!guessed || queued || row > 0 || decoded.end > end) {
        decoded = decoder_.decode(*device_, raw, row, end, *plan, guessed ? queued.get() : nullptr);
        job.decodedAt = steadyMicros();
    }
    job.batch.feed->refers = decoded.referred;
    if (row == 0 && decoded.end == raw.size())
        history_.columns().keep(job.batch, plan, decoded.rows);
    return decoded;
}

/// Feeds the messages from `row` up to `end`, and moves `row` on as each piece is through. A stop
/// need not wait for more than one piece.
void Run::pass(Graph& graph, DecodeJob& job, int32_t& row, int32_t end) {
    const bool live = &graph == &graph_;
    const RawBatch& raw = *job.batch.raw;
    const std::string& source = job.batch.feed->spec.id;
    Inlet& inlet = inlets_.at(source);
    const std::set<std::string> counted = live ? std::set<std::string>() : *job.batch.counted;
    do {
        const int32_t limit = row + std::min(end - row, mostRows_);
        largestPiece_ = std::max(largestPiece_, limit - row);
        Decoded decoded = decode(job, row, limit);

        if (live && options_.timeline && decoded.millis > 0)
            options_.timeline->add({Interval::Phase::Decode,
                                    job.decodedAt - static_cast<int64_t>(decoded.millis * 1e3), job.decodedAt,
                                    source, raw.receivedAt, decoded.end - row});

        const bool whole = decoded.end == raw.size();
        Batch batch{.partitions = raw.partitions,
                    .now = raw.receivedAt,
                    .partial = !whole,
                    .finished = whole && raw.finished,
                    .coverage = whole && row == 0
                                    ? job.batch.coverage
                                    : coverageOf(raw, row, decoded.end, job.batch.coverage.skipped),
                    .overtaken = job.batch.overtaken};
        if (decoded.rows.rows.capacity > 0)
            batch.rows = std::move(decoded.rows);
        graph.feed(source, batch);
        row = decoded.end;
        // A replay meets the same messages again.
        for (Problem& problem : graph.takeProblems())
            if (live)
                journal_.addProblem(std::move(problem));
        if (live && batch.rows)
            inlet.decodeMillis += (decoded.millis - inlet.decodeMillis) * (inlet.messages > 0 ? 0.05 : 1);
        inlet.decodeSeconds += live ? decoded.millis / 1e3 : 0;
        keepUncounted(decoded.problems, counted);
        for (const auto& [field, count] : decoded.problems.counts)
            job.batch.counted->insert(field);
        inlet.problems += journal_.addProblems(source, std::move(decoded.problems));
        applyChanges(inlet, decoded, raw);
    } while (row < end && !(live && deadline_.isSet()));
}

void Run::applyChanges(Inlet& inlet, const Decoded& decoded, const RawBatch& raw) {
    if (decoded.changes.empty() && !decoded.becomesJson)
        return;
    Schema schema = *schemas_.at(inlet.feed->spec.id);
    if (decoded.becomesJson)
        schema.format = MessageFormat::Json;
    for (Schema::Entry change : decoded.changes) {
        const Schema::Entry* before = schema.find(change.name);
        // Whole floats are often written without a fraction, so only a late widening is news.
        if (before != nullptr && before->type == Type::Int64 &&
            inlet.messages + decoded.end >= surveyedMessages) {
            Schema wider = schema;
            wider.merge(change);
            change.pinned = breaksAStage(inlet.feed->spec.id, std::move(wider));
            journal_.addNotice(
                fmt::format("Field {} {} at partition {}, offset {}{}.", change.name,
                            change.pinned ? "has a float" : "widened from int64 to float64",
                            raw.records[decoded.end].partition, raw.records[decoded.end].offset,
                            change.pinned ? ", but stays int64 because a stage needs that" : ""));
        }
        schema.merge(change);
    }
    setSchema(inlet.feed->spec.id, std::move(schema));
}

Graph::Learn Run::learning() {
    return [this](const PlannedStage& stage, const std::vector<Field>& columns) -> const Schemas& {
        const std::string& source = *stage.rowSources.begin();
        Schema schema = *schemas_.at(source);
        std::vector<Schema::Entry>& entries = schema.learned[lessonKey(stage.spec)];
        for (const Field& column : columns) {
            auto entry = std::ranges::find(entries, column.name, &Schema::Entry::name);
            if (entry == entries.end())
                entry = entries.insert(entry, {column.name});
            entry->type = column.type;
            if (stage.plan->makes.contains(column.name) &&
                stage.plan->output.typeOf(column.name) == Type::Int64 && breaksAStage(source, schema))
                *entry = {.name = column.name, .type = Type::Int64, .pinned = true};
        }
        setSchema(source, std::move(schema));
        return schemas_;
    };
}

/// One odd message must not end a run that has been going well.
bool Run::breaksAStage(const std::string& source, Schema schema) const {
    Schemas changed = schemas_;
    changed[source] = std::make_shared<const Schema>(std::move(schema));
    return std::ranges::any_of(planPipeline(graph_.plan().runnable(), changed, folder_).stages,
                               &PlannedStage::hasError);
}

void Run::surveyAgain(Inlet& inlet, const FedBatch& batch) {
    if (batch.raw->size() == 0 || steadyMicros() < inlet.nextSurveyAt)
        return;
    inlet.nextSurveyAt = steadyMicros() + microsBetweenSurveys;
    Schema schema = *schemas_.at(inlet.feed->spec.id);
    bool changed = false;
    const Schema seen = surveyMessages({&batch.raw, 1}, resurveyedMessages, schema.format, true);
    for (const Schema::Entry& entry : seen.fields)
        if (seen.format == schema.format && schema.fields.size() < Schema::maxListed)
            changed = schema.merge(entry) || changed;
    if (changed)
        setSchema(inlet.feed->spec.id, std::move(schema));
}

void Run::stop() {
    if (halted_)
        abandon();
    if (!reading_)
        return;
    for (auto& [id, inlet] : inlets_)
        if (inlet.reader)
            inlet.reader->stop();
    for (auto& [id, inlet] : inlets_)
        inlet.reader.reset();
    try {
        const int64_t deadline = steadyMicros() + microsToTakeInRest;
        while (reading_ && (rebuilding_ || current_ || !sequencer_.empty()) && steadyMicros() < deadline)
            if (!step())
                doorbell_.wait(std::chrono::milliseconds(20));
        if (rebuilding_)
            abandon();
        if (const auto cut = std::exchange(current_, std::nullopt)) {
            meter_.addBatch(cut->row, cut->job->batch.raw->offsets[cut->row], 0);
            abandoned_ = true;
        }
        if (reading_)
            endReading();
    } catch (const DeviceError& error) {
        // There is nothing to go on with.
        throw std::runtime_error(error.what());
    }
}

void Run::endReading() {
    for (auto& [id, inlet] : inlets_)
        inlet.reader.reset();
    graph_.broadcast({.now = options_.clock(), .refresh = !finished(), .closing = true});
    shownPlace_ = history_.end();
    graph_.closeSinks();
    if (peek_)
        peek_->refresh();
    reading_ = false;
    sampleMeters();
    unreconciled_ = !options_.headless;
}

void Run::abandon() noexcept {
    abandoned_ = true;
    reading_ = false;
    rebuilding_ = unreconciled_ = false;
    replay_.reset();
    rewind_.reset();
    endInquiries();
    current_.reset();
    for (auto& [id, inlet] : inlets_)
        inlet.reader.reset();
    try {
        graph_.closeSinks();
    } catch (const std::exception& error) {
        closingFailure_ = error.what();
    }
}

void Run::refresh() {
    if (halted_ || rebuilding_ || current_)
        return;
    graph_.broadcast(
        {.now = options_.clock(), .refresh = true, .again = std::exchange(resendSnapshots_, false)});
    shownPlace_ = history_.end();
    if (peek_)
        peek_->refresh();
}

bool Run::started() const {
    return std::ranges::any_of(inlets_, [](const auto& entry) { return !entry.second.partitions.empty(); });
}

int64_t Run::traffic() const {
    int64_t rows = history_.end();
    for (const PlannedStage& stage : graph_.plan().stages)
        rows += stage.plan ? graph_.traffic(stage.spec.id) : 0;
    return rows;
}

bool Run::hasFreshMessages() const {
    return history_.end() != shownPlace_ && std::ranges::all_of(inlets_, [](const auto& entry) {
               return entry.second.finished ||
                      std::ranges::all_of(entry.second.partitions, &PartitionProgress::keepingUp);
           });
}

bool Run::live() const {
    return std::ranges::any_of(inlets_, [](const auto& entry) { return !entry.second.bounded; });
}

} // namespace millrace
