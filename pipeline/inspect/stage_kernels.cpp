#include "pipeline/inspect/stage_kernels.h"

#include "kernels/cpu/cpu_device.h"
#include "kernels/device_module.h"
#include "kernels/simulator/recorder.h"
#include "pipeline/inspect/offline_run.h"
#include "pipeline/kafka/client/waiting.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/tensor/present_rows.h"

#include <numeric>

namespace millrace {
namespace {

/// The latest rows that have come to one of the stage's inputs.
struct Inflow {
    std::optional<Table> rows;
    std::vector<PartitionProgress> partitions;
    int64_t now = 0;

    /// One tensor is already more than the blocks that are traced.
    int32_t wanted() const {
        return rows && std::ranges::count(rows->columns, Type::Tensor, &Column::type) > 0
                   ? 1
                   : StageKernels::mostRows;
    }
    bool isFull() const { return rows && rows->rows.capacity == wanted(); }

    void take(Device& device, const Batch& batch, bool replaces) {
        if (!batch.partitions.empty())
            partitions.assign(batch.partitions.begin(), batch.partitions.end());
        now = std::max(now, batch.now);
        if (!batch.rows || device.count(batch.rows->rows) == 0)
            return;
        std::vector<Table> parts{*batch.rows};
        if (rows && !replaces &&
            std::ranges::equal(rows->columns, batch.rows->columns, {}, &Column::type, &Column::type))
            parts.insert(parts.begin(), *rows);
        rows = device.concat(parts);
        std::vector<int32_t> places(std::min(rows->rows.capacity, wanted()));
        std::iota(places.begin(), places.end(), rows->rows.capacity - static_cast<int32_t>(places.size()));
        rows = rowsAt(device, *rows, places);
    }
};

/// The capture with a view beside the stage, so that each row keeps the place of its message.
Capture withPlaces(Capture capture, const std::string& id) {
    capture.pipeline = withoutBypassed(capture.pipeline);
    if (const StageSpec* stage = capture.pipeline.find(id); stage != nullptr && !stage->inputs.empty())
        capture.pipeline.stages.push_back(
            {"#places", "table", {stage->inputs.front()}, {{"columns", TextList{"_partition", "_offset"}}}});
    return capture;
}

/// Feeds the stages above `stage` all of any table, and the last `messages` of the other sources. Returns
/// whether that was all of them.
bool feedLatest(OfflineRun& run, const Capture& capture, const PlannedStage& stage, int64_t messages,
                int64_t upTo, const std::stop_token& stop) {
    const auto isTable = [&](size_t source) {
        return !stage.rowSources.contains(capture.sources[source].id);
    };
    const std::set<std::string> tables = run.graph().plan().tableSources();
    const auto isWhole = [&](size_t source) { return tables.contains(capture.sources[source].id); };
    const int64_t from = upTo - messages;
    for (const bool whole : {true, false}) {
        int64_t place = 0;
        for (const Capture::Batch& batch : capture.batches) {
            kafka::throwIfStopped(stop);
            const int32_t size = batch.raw->size();
            const auto within = [&](int64_t at) {
                return static_cast<int32_t>(std::clamp<int64_t>(at - place, 0, size));
            };
            if (isWhole(batch.source) == whole && stage.sources.contains(capture.sources[batch.source].id))
                run.feed(batch, whole ? 0 : within(from),
                         whole && isTable(batch.source) ? size : within(upTo));
            place += size;
        }
        for (size_t source = 0; source < capture.sources.size(); ++source)
            if (isWhole(source) == whole)
                run.finish(source);
    }
    return from <= 0;
}

std::vector<Inspection::Memory> memoryOf(const Table& table) {
    std::vector<Inspection::Memory> memory;
    const auto add = [&](const Buffer& buffer, const std::string& name, uint64_t rowBytes) {
        if (buffer)
            memory.push_back({name, reinterpret_cast<uint64_t>(buffer.as<void>()), buffer.bytes(), rowBytes});
    };
    for (const Column& column : table.columns) {
        add(column.values, column.name, hasOffsets(column.type) ? 0 : valueBytes(column.type));
        add(column.offsets, "the offsets of " + column.name, sizeof(int32_t));
        add(column.validity, "the null flags of " + column.name, 0);
    }
    return memory;
}

/// A table comes before the stream that is looked up in it.
StageKernels record(const PlannedStage& stage, std::span<const Inflow> inflows, Device& host) {
    std::vector<sim::RecordedLaunch> launches;
    Inspection common;
    const auto work = [&](Device& device) {
        const std::unique_ptr<StageState> state = stage.plan->makeState();
        for (size_t port = inflows.size(); port-- > 0;) {
            const Inflow& inflow = inflows[port];
            Batch batch{
                .partitions = inflow.partitions, .now = inflow.now, .finished = true, .refresh = true};
            if (inflow.rows) {
                common.rows = host.download(*inflow.rows);
                batch.rows = device.upload(common.rows);
                common.memory = memoryOf(*batch.rows);
            }
            const Batch given = batch;
            std::vector<const Batch*> ports(inflows.size());
            ports[port] = &given;
            stage.plan->process(*state, batch, {device, stage.wanted, {}, {}, ports});
        }
    };
    loadModule("sim").record(work, launches);
    StageKernels found{.rows = common.rows.rows,
                       .usesLibrary = stage.plan->usesLibrary,
                       .cut = launches.size() == sim::Recorder::mostLaunches};
    for (sim::RecordedLaunch& launch : launches)
        found.launches.emplace_back(common).launch = std::move(launch);
    findThreadRows(found.launches);
    return found;
}

} // namespace

StageKernels inspectStage(const Capture& given, const std::string& id, const std::filesystem::path& folder,
                          std::optional<int64_t> upTo, const std::stop_token& stop) {
    const Capture capture = withPlaces(given, id);
    const std::shared_ptr<Device> host = makeCpuDevice();
    // Where rows are few, as below a Filter, it looks further back each time.
    for (int64_t messages = 1;; messages *= 16) {
        OfflineRun run(capture, host, folder);
        const Plan plan = run.graph().plan();
        const PlannedStage* stage = plan.find(id);
        if (stage == nullptr || !stage->plan)
            throw std::runtime_error("This stage does not run as it is set now.");
        if (stage->plan->onHost || stage->is(Category::Source) || stage->is(Category::Sink))
            return {.onHost = true};
        std::set<std::string> above = plan.withAncestors({id});
        above.erase(id);
        run.runOnly(above);
        if (std::ranges::any_of(
                above, [&](const std::string& other) { return plan.find(other)->plan->keepsState(); }))
            messages = capture.messages();

        std::vector<Inflow> inflows(stage->inputs.size());
        for (const int input : stage->inputs)
            run.graph().watch(plan.stages[input].spec.id, [&, input](const Batch& batch) {
                for (size_t port = 0; port < inflows.size(); ++port)
                    if (stage->inputs[port] == input)
                        inflows[port].take(*host, batch, plan.stages[input].plan->output.snapshots);
            });
        const bool all = feedLatest(run, capture, *stage, messages,
                                    std::min(upTo.value_or(INT64_MAX), capture.messages()), stop);
        if (all &&
            std::ranges::none_of(inflows, [](const Inflow& inflow) { return inflow.rows.has_value(); }))
            throw std::runtime_error("No rows have reached this stage yet.");
        if (all || inflows.front().isFull())
            return record(*run.graph().plan().find(id), inflows, *host);
    }
}

} // namespace millrace
