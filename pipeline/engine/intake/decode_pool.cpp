#include "pipeline/engine/intake/decode_pool.h"

#include "pipeline/engine/engine.h"

namespace millrace {
namespace {

constexpr unsigned mostThreads = 16;
/// Handing a smaller batch to another thread costs more than decoding it.
constexpr size_t leastBytesToShare = 4'096;

} // namespace

std::shared_ptr<DecodeJob> undecodedJob(FedBatch batch) {
    auto job = std::make_shared<DecodeJob>();
    job->batch = std::move(batch);
    job->done = true;
    return job;
}

DecodePool::DecodePool(std::shared_ptr<Device> device, Doorbell& doorbell)
    : device_(std::move(device)), doorbell_(doorbell) {
    for (unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, mostThreads); count > 0;
         --count)
        threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

std::shared_ptr<DecodeJob> DecodePool::submit(FedBatch batch) {
    if (!batch.raw || batch.raw->bytes.size() < leastBytesToShare)
        return undecodedJob(std::move(batch));
    auto job = std::make_shared<DecodeJob>();
    job->batch = std::move(batch);
    {
        const std::scoped_lock lock(mutex_);
        queue_.push_back(job);
    }
    queued_.notify_one();
    return job;
}

void DecodePool::work(const std::stop_token& stop) {
    Decoder decoder;
    std::unique_lock lock(mutex_);
    while (queued_.wait(lock, stop, [this] { return !queue_.empty(); })) {
        std::shared_ptr<DecodeJob> job = queue_.front().lock();
        queue_.pop_front();
        if (!job)
            continue;
        lock.unlock();
        job->device = device_.load();
        job->plan = job->device ? job->batch.feed->decodePlan.load() : nullptr;
        try {
            const RawBatch& raw = *job->batch.raw;
            // Referred messages are worth a wait here, so that all cores parse them and not the engine's
            // alone.
            if (job->plan && !job->batch.feed->refers)
                job->queued = Decoder::queue(*job->device, raw, *job->plan);
            if (job->plan && !job->queued)
                job->result = decoder.decode(*job->device, raw, 0, raw.size(), *job->plan);
        } catch (const DeviceError&) {
            job->plan = nullptr;
        } catch (const std::bad_alloc&) {
            job->plan = nullptr;
        }
        job->decodedAt = steadyMicros();
        job->done = true;
        job->done.notify_all();
        job.reset();
        doorbell_.ring();
        lock.lock();
    }
}

} // namespace millrace
