#include "pipeline/engine/checkpoint.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/aggregate/groups.h"
#include "pipeline/stages/time/lateness.h"
#include "pipeline/stages/time/sessions.h"
#include "pipeline/stages/time/time_param.h"
#include "pipeline/stages/time/watermark.h"
#include "pipeline/stages/time/window_assigner.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <utility>

namespace millrace::stages {
namespace {

constexpr int64_t mostOverlap = 10'000;
constexpr const char* lane = "#lane";

struct WindowState : StageState {
    Groups groups;
    std::unique_ptr<EventClock> clock;
    TimeTrouble trouble;
    std::vector<LaneClock> lanes;
    Watermark watermark;
    EmittedWindows emitted;
    int64_t checkedWindow = noTime;
    int32_t openGroups = 0;
    bool openChanged = true;
};

WindowRule readRule(Planning& planning) {
    WindowRule rule{planning.period("size")};
    rule.every = planning.has("every") ? planning.period("every") : rule.size;
    if (rule.overlap() > mostOverlap)
        planning.fail("every", fmt::format("Each row would fall into {} windows, and the limit is {}.",
                                           rule.overlap(), mostOverlap));
    rule.allowLate = plannedAllowLate(planning);
    return rule;
}

class WindowPlan final : public StatefulPlan<WindowState>, public HoldsGroups {
public:
    explicit WindowPlan(Planning& planning)
        : aggregation_(planning.scope()), oneLane_(!planning.input().lanes), limit_(planning) {
        proposeTime(planning);
        const auto& schema = planning.input().schema;
        planning.propose("size", formatDuration(roundDuration(schema ? schema->timeSpan / 30 : 60'000'000)));

        const Expr time = plannedTime(planning);
        rule_ = readRule(planning);
        assigner_ = WindowAssigner(rule_);
        aggregation_.carry({WindowAssigner::time, time});
        if (!oneLane_ && rule_.allowLate)
            aggregation_.carry({lane, Expr::column(std::string(laneColumn))});
        aggregation_.orderBy(time);
        aggregation_.addOwnKey({WindowAssigner::start, Type::Int64});
        const Expr start = Expr::column(WindowAssigner::start);
        aggregation_.addResult({"window_start", buildExpr("make_timestamp($0)", {start})});
        aggregation_.addResult(
            {"window_end", buildExpr("make_timestamp($0 + $1)", {start, integerExpr(rule_.size)})});
        aggregation_.addParams(planning);
        aggregation_.seal();
        output = {.columns = aggregation_.fields(),
                  .bounded = planning.input().bounded,
                  .keys = aggregation_.keyNames(),
                  .identity = aggregation_.keyNames()};
        output.identity->emplace_back("window_start");
        output.period = rule_.every;
        planning.forEachExpression("select", [&](const NamedExpr& result) {
            if (result.expr.kind == Expr::Kind::Call &&
                (result.expr.name == "count" || result.expr.name == "count_if"))
                output.counts.insert(result.name);
        });
        grouping = groupingBy(planning);
        grouping->time = plannedTimeText(planning);
        dependsOnOrder = aggregation_.dependsOnOrder();
    }

    std::optional<Table> openGroups(StageState& state, Device& device) const override {
        Groups& groups = static_cast<WindowState&>(state).groups;
        if (groups.size() == 0)
            return std::nullopt;
        groups.follow(aggregation_, device);
        return aggregation_.results(device, groups.totals());
    }

    int64_t closedThrough(const StageState& state) const override {
        const EmittedWindows& emitted = static_cast<const WindowState&>(state).emitted;
        return emitted.after == noTime ? emitted.through : noTime;
    }

private:
    void step(WindowState& state, Batch& batch, const StageContext& context) const override {
        Device& device = context.device;
        state.groups.follow(aggregation_, device);
        if (!state.clock)
            state.clock = device.makeEventClock();
        state.openChanged = state.openChanged || batch.rows;
        if (batch.rows)
            add(state, aggregation_.prepare(device, *batch.rows), std::ssize(batch.partitions), device);
        batch.rows.reset();
        if (!rule_.allowLate)
            state.groups.keepWithin(limit_, "Set allow_late, so that windows can close before the end");
        if (batch.finished) {
            batch.rows = aggregation_.results(device, state.groups.sorted(state.groups.totals()));
            state.groups.clear();
            state.openGroups = 0;
        } else if (rule_.allowLate && !batch.partitions.empty()) {
            const int64_t reached =
                state.watermark.advance(state.lanes, batch.partitions, oneLane_, batch.partial, batch.now);
            batch.rows = emitUpTo(state, reached, device);
        } else if (batch.refresh && !rule_.allowLate) {
            state.openGroups = state.groups.size();
        }
        if (rule_.allowLate)
            state.groups.keepWithin(limit_, "Group by fewer values");
        showOpen(state, batch, device);
    }

    void showOpen(WindowState& state, Batch& batch, Device& device) const {
        state.openChanged = state.openChanged || batch.rows;
        batch.openReplaced = batch.finished || (batch.openWanted && (state.openChanged || batch.again));
        if (!batch.openReplaced)
            return;
        state.openChanged = false;
        if (state.groups.size() > 0 && state.groups.size() <= Groups::mostShownOpen)
            batch.open = aggregation_.results(device, state.groups.totals());
    }

    void add(WindowState& state, Table rows, int32_t partitions, Device& device) const {
        if (rule_.allowLate) {
            const Column reached = state.clock->advance(rows.find(lane), *rows.find(WindowAssigner::time),
                                                        rows.rows, oneLane_ ? 1 : partitions);
            std::erase_if(rows.columns, [](const Column& column) { return column.name == lane; });
            rows.columns.push_back(renamed(reached, WindowAssigner::reached));
        }
        if (assigner_.mayHaveTrouble(rows))
            state.trouble.add(device, assigner_.trouble(device, rows, state.emitted));
        assigner_.assign(device, rows, state.emitted, [&](const Table& placed) { state.groups.add(placed); });
        if (rule_.allowLate)
            state.lanes = state.clock->read();
    }

    /// The windows that ended `allow_late` before `reached`, if that has passed the end of one.
    std::optional<Table> emitUpTo(WindowState& state, int64_t reached, Device& device) const {
        int64_t lastStart = 0;
        if (__builtin_sub_overflow(reached, *rule_.allowLate + rule_.size, &lastStart))
            return std::nullopt;
        const int64_t window = lastStart / rule_.every - (lastStart % rule_.every < 0 ? 1 : 0);
        if (std::exchange(state.checkedWindow, window) == window || state.groups.size() == 0)
            return std::nullopt;

        const Table totals = state.groups.totals();
        const std::vector bound{Expr::column(WindowAssigner::start), integerExpr(lastStart)};
        const Table closed = state.groups.sorted(where(device, totals, buildExpr("$0 <= $1", bound)));
        const HostTable starts = device.download({closed.rows, {closed.columns[0]}});
        state.openGroups = totals.rows.capacity - starts.rows;
        if (starts.rows == 0)
            return std::nullopt;
        state.groups.retain(compute(device, totals, buildExpr("$0 > $1", bound)), totals.rows.capacity);

        // Only a window that really went out makes rows late, so a topic that was quiet loses none. One that
        // rests on a lone, unconfirmed time must not close all of the past.
        const int64_t end = starts.columns[0].integer(starts.rows - 1) + rule_.size;
        const bool behind = end <= state.emitted.after;
        state.emitted.through = behind ? end : std::max(end, state.emitted.through);
        state.emitted.after = state.watermark.proven() ? noTime : state.emitted.through - microsPerDay;
        return aggregation_.results(device, closed);
    }

    void describe(WindowState& state, StageStatus& status) const override {
        if (!state.clock)
            return;
        state.groups.report(status);
        state.trouble.report(status, rule_.allowLate, "for their window", "in no window");
        status.note =
            fmt::format("{} open · {} late", formatCount(state.openGroups), formatCount(status.lateRows));
    }

    Aggregation aggregation_;
    WindowRule rule_;
    WindowAssigner assigner_;
    bool oneLane_;
    Limit limit_;
};

std::string describe(const StageSpec& spec) {
    if (!spec.text("gap").empty())
        return describeAggregation(spec) + ", gap " + spec.text("gap");
    const std::string every = spec.text("every");
    return describeAggregation(spec) + (spec.text("size").empty() ? "" : ", " + spec.text("size")) +
           (every.empty() ? "" : " every " + every);
}

} // namespace

StageType window() {
    return {
        .name = "window",
        .title = "Window",
        .category = Category::Summarise,
        .summary = "Summarises rows over periods of time.",
        .help =
            "Windows align to the epoch and add window_start and window_end. They go out in order of window, "
            "then key, "
            "once every partition has passed them. first and last go by time. With a gap they are sessions.",
        .acceptsSnapshots = false,
        .output = Output::Rows,
        .params =
            {
                timeParam(),
                {.name = "size",
                 .label = "Size",
                 .kind = ParamKind::Duration,
                 .help = "The length of a window. Leave it out for sessions.",
                 .required = true,
                 .example = "1m"},
                byParam(),
                selectParam(),
                {.name = "every",
                 .label = "Every",
                 .kind = ParamKind::Duration,
                 .help = "How often a window starts. Less than the size gives overlapping windows.",
                 .example = "the size",
                 .advanced = true},
                allowLateParam("How long after its end a window still takes rows"),
                {.name = "gap",
                 .label = "Gap",
                 .kind = ParamKind::Duration,
                 .help = "Gives sessions, in place of a size: the longest pause within one.",
                 .example = "for sessions"},
                limitParam("groups of open windows"),
            },
        .example = {{"time", "ts"},
                    {"size", "1m"},
                    {"by", TextList{"site"}},
                    {"select", TextList{"avg(temp) as mean"}}},
        .describe = describe,
        .plan =
            [](Planning& planning) {
                return planning.has("gap") ? planSessions(planning) : std::make_shared<WindowPlan>(planning);
            },
    };
}

} // namespace millrace::stages
