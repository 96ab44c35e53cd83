#include "pipeline/inspect/device_race.h"

#include "kernels/open_device.h"
#include "pipeline/inspect/offline_run.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <numeric>

namespace millrace {
namespace {

using kafka::Steady;
using Seconds = std::chrono::duration<double>;

constexpr std::array batchSizes{1, 8, 64, 512, 4'096, 32'768};
constexpr std::array kinds{"cpu", "cuda"};
/// The first batch compiles kernels and fills pools, so it is not timed.
constexpr int64_t leastBatches = 4;
constexpr size_t mostBatchBytes = size_t{64} << 20;

/// Deals one source's messages out again, in full batches of another size.
class Dealer {
public:
    Dealer(const Capture& capture, size_t source) : capture_(capture), source_(source) {}

    /// Null once there are too few messages left.
    std::shared_ptr<const RawBatch> next(int32_t rows) {
        auto dealt = std::make_shared<RawBatch>();
        while (dealt->size() < rows) {
            if (batch_ == capture_.batches.size() || dealt->bytes.size() > mostBatchBytes)
                return nullptr;
            const auto& [source, raw] = capture_.batches[batch_];
            if (source != source_ || row_ == raw->size()) {
                ++batch_;
                row_ = 0;
                continue;
            }
            dealt->addFrom(*raw, row_++);
            last_ = raw.get();
        }
        dealt->topic = last_->topic;
        dealt->formats = capture_.sources[source_].formats;
        dealt->receivedAt = last_->receivedAt;
        dealt->partitions = last_->partitions;
        dealt->bytes.append(Decoder::padding, '\0');
        return dealt;
    }

private:
    const Capture& capture_;
    size_t source_;
    size_t batch_ = 0;
    int32_t row_ = 0;
    const RawBatch* last_ = nullptr;
};

/// Loads any tables, and gives a dealer for each of the other sources.
std::map<size_t, Dealer> prepare(OfflineRun& run, const Capture& capture) {
    const std::set<std::string> tables = run.graph().plan().tableSources();
    std::map<size_t, Dealer> dealers;
    for (size_t source = 0; source < capture.sources.size(); ++source) {
        if (!tables.contains(capture.sources[source].id)) {
            dealers.try_emplace(source, capture, source);
            continue;
        }
        for (const Capture::Batch& batch : capture.batches)
            if (batch.source == source)
                run.feed(batch, 0, batch.raw->size());
        run.finish(source);
    }
    return dealers;
}

/// Adds the time of each batch but the first, until they make `enough` or history ends. False if that has too
/// few.
bool timeBatches(OfflineRun& run, const Capture& capture, int32_t rows, double enough,
                 std::vector<double>& seconds, const std::stop_token& stop) {
    std::map<size_t, Dealer> dealers = prepare(run, capture);
    int64_t batches = 0;
    for (auto turn = dealers.begin(); !dealers.empty() && (enough > 0 || batches < leastBatches);) {
        kafka::throwIfStopped(stop);
        turn = turn == dealers.end() ? dealers.begin() : turn;
        const auto raw = turn->second.next(rows);
        if (!raw) {
            turn = dealers.erase(turn);
            continue;
        }
        const int64_t trials = run.graph().simulatedSteps();
        const auto began = Steady::now();
        run.feed({(turn++)->first, raw}, 0, rows);
        if (++batches > 1 && run.graph().simulatedSteps() == trials)
            enough -= seconds.emplace_back(Seconds(Steady::now() - began).count());
    }
    return batches >= leastBatches && !seconds.empty();
}

/// A short history is gone through again, with fresh stages. Nothing if it has too few such batches.
std::optional<Heat> runHeat(const Capture& capture, const std::shared_ptr<Device>& device, int32_t rows,
                            const RaceOptions& options) {
    std::vector<double> seconds;
    const auto deadline = Steady::now() + options.heatTime;
    do {
        OfflineRun run(capture, device, options.folder);
        if (!timeBatches(run, capture, rows, Seconds(deadline - Steady::now()).count(), seconds,
                         options.stop))
            return std::nullopt;
    } while (Steady::now() < deadline);
    std::ranges::sort(seconds);
    const int64_t messages = std::ssize(seconds) * rows;
    return Heat{rows, messages,
                static_cast<double>(messages) / std::accumulate(seconds.begin(), seconds.end(), 0.0),
                1e3 * seconds[seconds.size() / 2]};
}

/// Whether the device would hand all of the stage's work to the simulator.
bool isSimulated(const PlannedStage& stage, const DeviceInfo& device) {
    return device.kind == "sim" ? !stage.plan->onHost : device.kind == "cpu" && stage.spec.type == "kernel";
}

std::string refusalOf(const Capture& capture, const std::shared_ptr<Device>& device,
                      const RaceOptions& options) {
    OfflineRun run(capture, device, options.folder);
    for (const PlannedStage& stage : run.graph().plan().stages)
        if (stage.plan && isSimulated(stage, device->info()))
            return fmt::format("Stage {} would run on the simulator, whose speed says nothing of a device's.",
                               stage.spec.id);
    return {};
}

const Heat& fastest(const Contender& contender) {
    return *std::ranges::max_element(contender.heats, {}, &Heat::messagesPerSecond);
}

} // namespace

std::vector<Contender> raceDevices(const Capture& capture, const RaceOptions& options) {
    std::vector<Contender> contenders;
    for (const std::string kind : kinds) {
        Contender& contender = contenders.emplace_back(DeviceInfo{kind, {}, kind == "cpu" ? "CPU" : "GPU"});
        try {
            const std::shared_ptr<Device> device =
                options.open ? options.open(kind) : openDevice(kind).device;
            contender.device.name = device->info().name;
            contender.refusal = refusalOf(capture, device, options);
            for (size_t size = 0; size < batchSizes.size() && contender.refusal.empty(); ++size) {
                const std::optional<Heat> heat = runHeat(capture, device, batchSizes.at(size), options);
                if (!heat)
                    break;
                contender.heats.push_back(*heat);
                if (options.progress)
                    options.progress(contenders, static_cast<double>(
                                                     (contenders.size() - 1) * batchSizes.size() + size + 1) /
                                                     static_cast<double>(kinds.size() * batchSizes.size()));
            }
        } catch (const DeviceError& error) {
            contender.refusal = error.what();
        }
        if (contender.heats.empty() && contender.refusal.empty())
            contender.refusal = fmt::format("History has fewer than {} messages.", leastBatches);
    }
    return contenders;
}

std::string raceVerdict(const std::vector<Contender>& contenders) {
    std::vector<std::string> sentences;
    for (const Contender& contender : contenders) {
        if (!contender.heats.empty())
            sentences.push_back(fmt::format("The {} is fastest with batches of {}: {} messages a second.",
                                            contender.device.badge, fastest(contender).batchRows,
                                            formatCount(fastest(contender).messagesPerSecond)));
        if (!contender.refusal.empty())
            sentences.push_back(fmt::format("The {} was not measured{}. {}", contender.device.badge,
                                            contender.heats.empty() ? "" : " further", contender.refusal));
    }
    const std::vector<Heat>& cpu = contenders.front().heats;
    const std::vector<Heat>& gpu = contenders.back().heats;
    std::vector<int32_t> cpuWins;
    const size_t shared = std::min(cpu.size(), gpu.size());
    for (size_t size = 0; size < shared; ++size)
        if (cpu[size].messagesPerSecond > gpu[size].messagesPerSecond)
            cpuWins.push_back(cpu[size].batchRows);
    if (shared > 0)
        sentences.insert(sentences.begin(),
                         cpuWins.empty() ? "The GPU wins at every batch size."
                         : cpuWins.size() == shared
                             ? "The CPU wins at every batch size."
                             : fmt::format("The CPU wins with batches of {}, and the GPU with the others.",
                                           fmt::join(cpuWins, ", ")));
    return fmt::format("{}", fmt::join(sentences, " "));
}

} // namespace millrace
