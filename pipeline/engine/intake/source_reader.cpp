#include "pipeline/engine/intake/source_reader.h"

#include "pipeline/formats/survey.h"
#include "pipeline/timing/nvtx_range.h"
#include "pipeline/timing/timeline.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// A busy partition is seldom exactly at its end, so having been there this recently counts as keeping up.
constexpr int64_t keepingUpMicros = 1'000'000;
/// While nothing changes, an empty batch only tells the stages the time.
constexpr int64_t microsBetweenTicks = 100'000;

} // namespace

SourceReader::SourceReader(Setup setup, Deliver deliver)
    : setup_(std::move(setup)), deliver_(std::move(deliver)), thread_([this](const std::stop_token& stop) {
          try {
              run(stop);
          } catch (const std::exception& error) {
              release(stop);
              if (!stop.stop_requested())
                  deliver_({.batch = {setup_.feed}, .failure = error.what()}, stop);
          }
      }) {}

void SourceReader::run(const std::stop_token& stop) {
    setup_.context.stop = stop;
    const std::unique_ptr<Source> source = setup_.plan->open(setup_.context);
    const bool live = (!setup_.plan->output.bounded || setup_.plan->pauses) && !setup_.context.sample;
    int32_t unsurveyed = surveyedMessages;
    for (bool finished = false; !finished && !stop.stop_requested();) {
        std::shared_ptr<const RawBatch> batch = read(*source);
        finished = batch->finished;
        const bool caughtUp = std::ranges::all_of(batch->partitions, &PartitionProgress::atEnd);
        const bool surveying = unsurveyed > 0 && (batch->size() > 0 || !held_.empty());
        unsurveyed -= surveying ? batch->size() : 0;
        // A notice that comes alone may say why no more will come for a while, so it cannot wait.
        const bool paused = batch->size() == 0 && (live || !batch->notices.empty());
        const bool surveyNow = surveying && (unsurveyed <= 0 || caughtUp || paused);
        if (worthSending(*batch)) {
            if (surveying)
                held_.push_back(std::move(batch));
            else
                deliver_({{setup_.feed, std::move(batch)}}, stop);
        }
        if (surveyNow) {
            unsurveyed = 0;
            release(stop);
        }
    }
    release(stop);
}

void SourceReader::release(const std::stop_token& stop) {
    if (held_.empty())
        return;
    auto survey = std::make_shared<const Schema>(
        surveyMessages(held_, surveyedMessages, setup_.plan->format, setup_.context.sample.has_value()));
    for (auto& batch : std::exchange(held_, {}))
        deliver_({{setup_.feed, std::move(batch)}, std::exchange(survey, nullptr)}, stop);
}

std::shared_ptr<const RawBatch> SourceReader::read(Source& source) {
    // The scratch batch keeps its memory. What goes on is a copy of just the size needed, since history
    // counts every byte.
    scratch_.bytes.clear();
    scratch_.extras.clear();
    scratch_.offsets.resize(1);
    scratch_.records.clear();
    scratch_.partitions.clear();
    scratch_.notices.clear();
    scratch_.missed = 0;
    const NvtxRange range("fetch");
    const int64_t began = steadyMicros();
    source.read(scratch_, setup_.limits);

    scratch_.receivedAt = setup_.clock();
    if (setup_.timeline && scratch_.size() > 0)
        setup_.timeline->add({Interval::Phase::Fetch, began, steadyMicros(), setup_.feed->spec.id,
                              scratch_.receivedAt, scratch_.size()});
    lastAtEnd_.resize(std::max(lastAtEnd_.size(), scratch_.partitions.size()), noTime);
    for (size_t index = 0; index < scratch_.partitions.size(); ++index) {
        PartitionProgress& progress = scratch_.partitions[index];
        if (progress.atEnd)
            lastAtEnd_[index] = scratch_.receivedAt;
        progress.keepingUp = scratch_.receivedAt < lastAtEnd_[index] + keepingUpMicros;
    }
    scratch_.bytes.append(Decoder::padding, '\0');
    if (scratch_.bytes.size() < setup_.limits.bytes / 2)
        return std::make_shared<const RawBatch>(scratch_);
    // A full one gives its bytes away, and the next is likely to be as large.
    std::string bytes = std::exchange(scratch_.bytes, {});
    if (bytes.size() < bytes.capacity() / 16 * 15)
        bytes.shrink_to_fit();
    scratch_.bytes.reserve(std::min(bytes.size(), setup_.limits.bytes) / 32 * 33);
    auto batch = std::make_shared<RawBatch>(scratch_);
    batch->bytes = std::move(bytes);
    return batch;
}

bool SourceReader::worthSending(const RawBatch& batch) {
    if (batch.size() == 0 && !batch.finished && batch.notices.empty() && batch.missed == 0 &&
        batch.partitions == lastSent_ && batch.receivedAt < lastSentAt_ + microsBetweenTicks)
        return false;
    lastSent_ = batch.partitions;
    lastSentAt_ = batch.receivedAt;
    return true;
}

} // namespace millrace
