#include "pipeline/lessons/measures.h"

#include "pipeline/inspect/inspection.h"

#include <algorithm>
#include <numeric>

namespace millrace {
namespace {

using Figure = std::optional<double>;

template <class Subject>
struct Gauge {
    const char* name;
    Figure (*of)(const Subject&);
};

template <class Part, class Whole>
Figure ratio(Part part, Whole whole) {
    return whole > 0 ? Figure(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
}

template <class Content>
const Content* contentOf(const StageStatus& status) {
    return status.view ? std::get_if<Content>(&status.view->content) : nullptr;
}

/// Of the first map.
template <auto figure>
Figure ofMap(const StageStatus& status) {
    const auto* data = contentOf<MapsData>(status);
    return data != nullptr && !data->maps.empty() ? Figure(figure(*data, data->maps.front())) : std::nullopt;
}

using Map = MapsData::Map;
using Timing = std::span<const Interval>;

const Gauge<StageStatus> stageGauges[] = {
    {"rows_in", [](const StageStatus& it) -> Figure { return it.rowsIn; }},
    {"rows_out", [](const StageStatus& it) -> Figure { return it.rowsOut; }},
    {"late", [](const StageStatus& it) -> Figure { return it.lateRows; }},
};

const Gauge<StageStatus> numberGauges[] = {
    {"value",
     [](const StageStatus& it) {
         return contentOf<NumberData>(it) ? contentOf<NumberData>(it)->value : Figure();
     }},
};

const Gauge<StageStatus> mapGauges[] = {
    {"width", ofMap<[](const MapsData& data, const Map&) { return data.width; }>},
    {"least", ofMap<[](const MapsData&, const Map& map) { return map.least; }>},
    {"greatest", ofMap<[](const MapsData&, const Map& map) { return map.greatest; }>},
    {"mean", ofMap<[](const MapsData&, const Map& map) {
         return std::accumulate(map.values.begin(), map.values.end(), 0.0) /
                static_cast<double>(map.values.size());
     }>},
};

const sim::Counts& countsOf(const Inspection& inspection) {
    return inspection.launch.report.total;
}

const Gauge<Inspection> kernelGauges[] = {
    {"lanes",
     [](const Inspection& it) { return ratio(countsOf(it).activeLanes, countsOf(it).instructions); }},
    {"sectors",
     [](const Inspection& it) { return ratio(countsOf(it).sectors, countsOf(it).globalRequests); }},
    {"requests", [](const Inspection& it) -> Figure { return countsOf(it).globalRequests; }},
    {"conflicts", [](const Inspection& it) -> Figure { return countsOf(it).bankConflicts; }},
    {"shared_requests", [](const Inspection& it) -> Figure { return countsOf(it).sharedRequests; }},
    {"occupancy", [](const Inspection& it) -> Figure { return 100 * it.occupancy(); }},
};

const Gauge<Snapshot> runGauges[] = {
    {"messages", [](const Snapshot& it) -> Figure { return it.messages; }},
    {"problems", [](const Snapshot& it) -> Figure { return it.problemCount; }},
    {"finished", [](const Snapshot& it) -> Figure { return it.state == RunState::Finished ? 1 : 0; }},
};

/// Over the latest batches, so that an edit soon shows.
Figure messagesACopy(const Timing& timeline) {
    constexpr int64_t latestBatches = 10;
    int64_t batches = 0;
    int64_t messages = 0;
    int64_t copies = 0;
    for (auto at = timeline.rbegin(); at != timeline.rend() && batches < latestBatches; ++at) {
        batches += at->phase == Interval::Phase::Decode ? 1 : 0;
        messages += at->phase == Interval::Phase::Decode ? at->amount : 0;
        copies += at->phase == Interval::Phase::CopyIn ? 1 : 0;
    }
    return ratio(messages, copies);
}

const Gauge<Timing> timingGauges[] = {{"messages_a_copy", messagesACopy}};

template <class Test>
Figure countConsumers(const LabState& lab, Test test) {
    return lab.settled() ? Figure(std::ranges::count_if(lab.consumers, test)) : std::nullopt;
}

const Gauge<LabState> labGauges[] = {
    {"rate", [](const LabState& it) -> Figure { return it.settings.rate; }},
    {"skew", [](const LabState& it) -> Figure { return it.settings.skew; }},
    {"disorder", [](const LabState& it) -> Figure { return it.settings.disorder; }},
    {"confirmed", [](const LabState& it) -> Figure { return it.confirmed; }},
    {"waiting", [](const LabState& it) -> Figure { return it.waiting(); }},
    {"lag", [](const LabState& it) -> Figure { return it.lag(); }},
    {"lost", [](const LabState& it) -> Figure { return it.totals.missed + it.refused; }},
    {"read_twice", [](const LabState& it) -> Figure { return it.totals.readTwice; }},
    {"broken", [](const LabState& it) -> Figure { return it.totals.broken; }},
    {"rebalances", [](const LabState& it) -> Figure { return it.rebalances; }},
    {"brokers_down", [](const LabState& it) -> Figure { return it.settings.stopped.size(); }},
    {"offline",
     [](const LabState& it) -> Figure {
         return std::ranges::count_if(it.partitions,
                                      [&](const auto& partition) { return !it.isUp(partition.leader); });
     }},
    {"busiest_share",
     [](const LabState& it) {
         // A few messages would say nothing.
         constexpr int64_t enough = 100;
         const double busiest = std::ranges::max(it.partitions, {}, &LabState::Partition::rate).rate;
         return it.steady && it.confirmed >= enough ? ratio(100 * busiest, it.rate()) : Figure();
     }},
    {"working",
     [](const LabState& it) {
         return countConsumers(it, [](const auto& one) { return !one.partitions.empty(); });
     }},
    {"idle",
     [](const LabState& it) {
         return countConsumers(it, [](const auto& one) { return one.partitions.empty(); });
     }},
};

template <class Gauges, class Subject>
void read(Measures& measures, const std::string& prefix, const Gauges& gauges, const Subject& subject) {
    for (const auto& gauge : gauges)
        if (const Figure figure = gauge.of(subject))
            measures[prefix + '.' + gauge.name] = *figure;
}

} // namespace

TextList measureNames(const Pipeline& pipeline, bool withLab) {
    TextList names;
    const auto add = [&](bool applies, const std::string& prefix, const auto& gauges) {
        for (const auto& gauge : gauges)
            if (applies)
                names.push_back(prefix + '.' + gauge.name);
    };
    add(true, "run", runGauges);
    add(true, "run", timingGauges);
    add(withLab, "kafka", labGauges);
    for (const StageSpec& stage : pipeline.stages) {
        add(true, stage.id, stageGauges);
        add(stage.type == "number", stage.id, numberGauges);
        add(stage.type == "feature_maps", stage.id, mapGauges);
        add(stage.type == "kernel", stage.id, kernelGauges);
    }
    return names;
}

void measureRun(Measures& measures, const Snapshot& snapshot, std::span<const Interval> timeline) {
    read(measures, "run", runGauges, snapshot);
    read(measures, "run", timingGauges, timeline);
    for (const auto& [id, status] : snapshot.stages) {
        read(measures, id, stageGauges, status);
        read(measures, id, numberGauges, status);
        read(measures, id, mapGauges, status);
    }
}

void measureKernel(Measures& measures, const std::string& id, const Inspection& inspection) {
    if (!inspection.fault)
        read(measures, id, kernelGauges, inspection);
}

void measureLab(Measures& measures, const LabState& lab) {
    read(measures, "kafka", labGauges, lab);
}

Check::Check(const std::string& condition) {
    const Expr expr = parseExpr(condition);
    const Scope scope = [this](const Expr& column) {
        if (std::ranges::count(names_, column.name) == 0)
            names_.push_back(column.name);
        return Type::Float64;
    };
    if (typeOf(expr, scope) != Type::Bool)
        throw ExprError("A check must be a condition, such as total.value = 10.", expr.span);
    projection_ = Projection({{"holds", expr}}, scope);
}

bool Check::holds(const Measures& measures, Device& device) const {
    HostTable row{1};
    for (const std::string& name : names_) {
        HostColumn& column = row.columns.emplace_back(name, Type::Float64);
        if (const auto known = measures.find(name); known != measures.end())
            column.appendReal(known->second);
        else
            column.appendNull();
    }
    const HostColumn result =
        device.download(projection_.run(device, device.upload(std::move(row)))).columns[0];
    return !result.isNull(0) && result.boolean(0);
}

} // namespace millrace
