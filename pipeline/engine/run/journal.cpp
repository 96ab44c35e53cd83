#include "pipeline/engine/run/journal.h"

#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/reading_text.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

constexpr size_t keptNotices = 100;
constexpr size_t keptProblems = 1'000;
constexpr size_t previewedMessages = 200;
constexpr size_t consideredMessages = 4'000;
constexpr size_t previewedBytes = 2'000;
constexpr size_t mostDecodedBytes = 64 << 10;

Value preview(std::optional<std::string_view> bytes) {
    if (!bytes)
        return Value::null(Type::String);
    const std::string_view start = textStart(*bytes, previewedBytes);
    return Value::text(std::string(start), isUtf8(start) ? Type::String : Type::Bytes);
}

bool hasText(const Reading& reading) {
    return !reading.fault && reading.encoding < Encoding::Text;
}

MessagePreview previewMessage(MessageReader& reader, const RawBatch& raw, int32_t row) {
    const RawBatch::Record& record = raw.records[row];
    std::optional<std::string_view> key = raw.key(row);
    std::string_view value = raw.value(row);
    std::string keyText;
    std::string valueText;
    if (const Reading& reading = reader.readKey(raw, row); hasText(reading))
        key = keyText = readingText(reading, key.value_or(""));
    // What starts as a JSON object is shown as it was written.
    if (value.size() <= mostDecodedBytes && !(value.starts_with('{') && isUtf8(value)))
        if (const Reading& reading = reader.readValue(raw, row); hasText(reading))
            value = valueText = readingText(reading, value);
    return {raw.topic,   record.partition, record.offset,
            record.time, preview(key),     preview(record.tombstone ? std::nullopt : std::optional(value)),
            value.size()};
}

} // namespace

void Journal::addNotice(std::string notice) {
    ++noticeCount_;
    notices_.push_back(std::move(notice));
    if (notices_.size() > keptNotices)
        notices_.pop_front();
}

int64_t Journal::addProblems(const std::string& stage, Problems problems) {
    const int64_t before = problemCount_;
    for (const auto& [field, count] : problems.counts)
        problemCount_ += count;
    problemsListed_ += std::ssize(problems.listed);
    for (const Problem& problem : problems.listed)
        --problems.kinds[problem.kind];
    for (Problem& problem : problems.listed) {
        problem.stage = stage;
        const int64_t unlisted = std::exchange(problems.kinds[problem.kind], 0);
        groups_.add(problem, 1 + std::max<int64_t>(unlisted, 0));
        problems_.push_back(std::move(problem));
        if (problems_.size() > keptProblems)
            problems_.pop_front();
        published_ = nullptr;
    }
    return problemCount_ - before;
}

void Journal::addProblem(Problem problem) {
    const std::string stage = problem.stage;
    Problems one{.counts = {{problem.field, 1}}, .kinds = {{problem.kind, 1}}};
    one.listed.push_back(std::move(problem));
    addProblems(stage, std::move(one));
}

void Journal::describe(Snapshot& snapshot) {
    if (!published_) {
        published_ = std::make_shared<const std::vector<Problem>>(problems_.begin(), problems_.end());
        publishedGroups_ = std::make_shared<const std::vector<ProblemGroup>>(groups_.groups());
    }
    snapshot.notices.assign(notices_.begin(), notices_.end());
    snapshot.noticeCount = noticeCount_;
    snapshot.problems = published_;
    snapshot.problemGroups = publishedGroups_;
    snapshot.problemCount = problemCount_;
    snapshot.problemsListed = problemsListed_;
    snapshot.missed = missed_;
}

std::shared_ptr<const std::vector<MessagePreview>> previewMessages(const std::deque<FedBatch>& batches,
                                                                   int64_t end) {
    // A fetch brings one partition's messages at a time, so the newest are picked from many more.
    using Place = std::pair<const RawBatch*, int32_t>;
    std::vector<Place> places;
    for (auto batch = batches.rbegin(); batch != batches.rend() && places.size() < consideredMessages;
         ++batch)
        for (auto row =
                 static_cast<int32_t>(std::clamp<int64_t>(end - batch->place, 0, batch->raw->size())) - 1;
             row >= 0 && places.size() < consideredMessages; --row)
            places.emplace_back(batch->raw.get(), row);
    std::ranges::stable_sort(places, std::greater(),
                             [](const Place& at) { return at.first->records[at.second].time; });
    places.resize(std::min(places.size(), previewedMessages));

    auto messages = std::make_shared<std::vector<MessagePreview>>();
    MessageReader reader;
    for (auto place = places.rbegin(); place != places.rend(); ++place)
        messages->push_back(previewMessage(reader, *place->first, place->second));
    return messages;
}

} // namespace millrace
