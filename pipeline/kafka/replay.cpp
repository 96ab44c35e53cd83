#include "pipeline/kafka/replay.h"

#include "kernels/rows/calendar.h"
#include "pipeline/files/message_fields.h"
#include "pipeline/files/pace.h"
#include "pipeline/files/saved_record.h"
#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/reading/message_reader.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/kafka/producer.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace millrace {
namespace {

using kafka::Steady;

constexpr int32_t rowsForNames = 100;
constexpr int64_t mostListedSkips = 10;

void addOnce(std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::find(names, name) == names.end())
        names.push_back(name);
}

bool suggestsTime(Datum value) {
    constexpr int64_t year2000 = 946'684'800'000'000;
    constexpr int64_t year2100 = 4'102'444'800'000'000;
    const int64_t time = files::timeIn(value).value_or(0);
    return value.kind() == DatumKind::Timestamp || (time >= year2000 && time < year2100);
}

class Replay {
public:
    Replay(const std::filesystem::path& path, const ReplayOptions& options)
        : options_(options), pace_(options.rate > 0 ? options.rate : options.speed) {
        try {
            source_ = openFileSource(path, {.stop = options.stop},
                                     options.records ? TextFormat::Lines : options.format);
            while (readBatch() && batch_.size() == 0) {
            }
        } catch (const std::runtime_error& error) {
            throw std::invalid_argument(error.what());
        }
        if (options.records && batch_.size() > 0 &&
            !anyRow([](const Reading& line) { return files::isSavedRecord(line.root); }))
            throw std::invalid_argument(fmt::format(
                "The first lines of {} are not records as millrace tail or the browser's export writes them.",
                batch_.topic));
        requireField(options.keyField, "a key", [](Datum field) { return !field.isNull(); });
        requireField(options.timeField, "a time since 1970",
                     [](Datum field) { return recordTime(field) != noTime; });
    }

    ReplayPreview preview() {
        ReplayPreview preview{.table = batch_.formats != nullptr};
        for (int32_t row = 0; row < std::min(batch_.size(), rowsForNames); ++row) {
            const Reading& reading = reader_.readValue(batch_, row);
            if (row == 0)
                preview.firstMessage = readableText(textStart(
                    preview.table && !reading.fault ? toJson(reading.root) : std::string(batch_.value(row)),
                    2'000));
            preview.records = preview.records || (!preview.table && files::isSavedRecord(reading.root));
            if (reading.root.kind() == DatumKind::Object)
                forEachField(reading.root, [&](const std::string& name, Datum value) {
                    addOnce(preview.fields, name);
                    if (suggestsTime(value))
                        addOnce(preview.timeFields, name);
                });
        }
        return preview;
    }

    ReplayResult into(Producer& producer) {
        for (bool more = true; more;) {
            for (int32_t row = 0; row < batch_.size() && !options_.stop.stop_requested(); ++row)
                send(producer, row);
            producer.poll();
            try {
                more = readBatch();
            } catch (const std::runtime_error& error) {
                producer.flush(); // The messages before a fault in the file are not lost.
                throw std::runtime_error(
                    fmt::format("{} Messages confirmed: {}.", error.what(), producer.confirmed()));
            }
        }
        producer.flush();
        result_.confirmed = producer.confirmed();
        result_.stopped = options_.stop.stop_requested();
        return result_;
    }

private:
    bool readBatch() {
        if (batch_.finished || options_.stop.stop_requested())
            return false;
        batch_ = {};
        source_->read(batch_, {});
        for (const std::string& notice : batch_.notices)
            options_.onNotice(notice);
        const PartitionProgress& file = batch_.partitions.front();
        shareBefore_ =
            std::exchange(shareAfter_, file.end > 0 ? static_cast<double>(file.position) / file.end : 0);
        return true;
    }

    bool anyRow(const std::function<bool(const Reading&)>& suits) {
        for (int32_t row = 0; row < batch_.size(); ++row)
            if (suits(reader_.readValue(batch_, row)))
                return true;
        return false;
    }

    void requireField(const std::string& field, std::string_view role, bool (*usable)(Datum)) {
        if (field.empty() || batch_.size() == 0 ||
            anyRow([&](const Reading& message) { return usable(files::fieldAt(message, field)); }))
            return;
        const std::vector<std::string> seen = preview().fields;
        if (std::ranges::find(seen, field) != seen.end())
            throw std::invalid_argument(fmt::format(
                "The field {} does not hold {} in the first messages of {}.", field, role, batch_.topic));
        throw std::invalid_argument(fmt::format("The first messages of {} have no field {}.{}", batch_.topic,
                                                field, didYouMean(field, seen)));
    }

    /// Kafka has no record times before 1970.
    static int64_t recordTime(Datum field) {
        const int64_t time = files::timeIn(field).value_or(noTime);
        return time < 0 ? noTime : time;
    }

    /// Puts the row's message in `made_`.
    std::optional<Fault> make(int32_t row, const Reading& reading) {
        made_ = {};
        if (reading.fault && (options_.records || batch_.formats))
            return reading.fault;
        if (options_.records)
            return files::addSavedRecord(reading.root, made_);
        if (batch_.formats)
            made_.add(0, 0, noTime, std::nullopt, toJson(reading.root));
        else
            made_.addFrom(batch_, row);
        return std::nullopt;
    }

    void send(Producer& producer, int32_t row) {
        const bool asItIs =
            !options_.records && !batch_.formats && options_.keyField.empty() && options_.timeField.empty();
        const Reading reading = asItIs ? Reading{} : reader_.readValue(batch_, row);
        if (const auto fault = make(row, reading)) {
            const std::string cause =
                fmt::format("{}:{}. {}", batch_.topic, batch_.records[row].offset, fault->text());
            if (result_.skipped == 0)
                result_.firstSkipped = cause;
            if (result_.skipped++ < mostListedSkips)
                options_.onNotice("Skipped " + cause);
            return;
        }
        const std::vector<RawBatch::Header> headers = made_.headers(0);
        OutgoingMessage message{.key = made_.key(0), .headers = headers};
        if (!made_.records[0].tombstone)
            message.value = made_.value(0);
        std::optional<std::string> key;
        if (!options_.keyField.empty()) {
            message.key = key = files::keyBytes(files::fieldAt(reading, options_.keyField));
            result_.withoutKey += key ? 0 : 1;
        }
        const double share = std::lerp(shareBefore_, shareAfter_, static_cast<double>(row) / batch_.size());
        if (!options_.timeField.empty()) {
            message.time = recordTime(files::fieldAt(reading, options_.timeField));
            if (message.time == noTime)
                ++result_.withoutTime;
            else if (options_.rate == 0)
                waitUntil(pace_.due(message.time), producer, share);
        }
        if (options_.rate > 0)
            waitUntil(pace_.due(rows::microsPerSecond * sent_++), producer, share);
        if (!options_.stop.stop_requested())
            producer.send(message);
        options_.onProgress(producer.confirmed(), share);
    }

    /// A failure or a confirmation does not wait for the end of a long pause.
    void waitUntil(Steady::time_point due, Producer& producer, double share) const {
        while (
            due > Steady::now() &&
            kafka::sleepUntil(std::min(due, Steady::now() + std::chrono::milliseconds(100)), options_.stop)) {
            producer.poll();
            options_.onProgress(producer.confirmed(), share);
        }
    }

    const ReplayOptions& options_;
    std::unique_ptr<Source> source_;
    RawBatch batch_;
    double shareBefore_ = 0; ///< Of the file, on either side of `batch_`.
    double shareAfter_ = 0;
    MessageReader reader_;
    RawBatch made_;
    Pace pace_;
    int64_t sent_ = 0;
    ReplayResult result_;
};

} // namespace

ReplayPreview previewReplay(const std::filesystem::path& path, const std::stop_token& stop) {
    std::vector<std::string> notices;
    const ReplayOptions options{.stop = stop,
                                .onNotice = [&](const std::string& notice) { notices.push_back(notice); }};
    ReplayPreview preview = Replay(path, options).preview();
    preview.notices = notices;
    return preview;
}

ReplayResult replayFile(const std::filesystem::path& path, const Connection& connection,
                        const std::string& topic, const ReplayOptions& options) {
    Replay replay(path, options);
    ProducerOptions wanted{options.partitions, {}, options.stop, options.mayCreate};
    // Retention goes by record time, so Kafka's default week would delete old data within minutes.
    if (!options.timeField.empty())
        wanted.topicSettings = {{"retention.ms", "-1"}};
    try {
        Producer producer(connection, topic, wanted);
        if (producer.createdTopic())
            options.onNotice(fmt::format("Created the topic {} with {} partition{}.", topic,
                                         producer.partitions(), producer.partitions() == 1 ? "" : "s"));
        else if (options.partitions > 0 && options.partitions != producer.partitions())
            options.onNotice(fmt::format("The topic {} exists, and keeps its number of partitions: {}.",
                                         topic, producer.partitions()));
        return replay.into(producer);
    } catch (const kafka::Stopped&) {
        return {.stopped = true};
    }
}

} // namespace millrace
