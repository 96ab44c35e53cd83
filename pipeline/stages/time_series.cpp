#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/aggregate/groups.h"
#include "pipeline/stages/time/time_param.h"
#include "pipeline/stages/view/empty_windows.h"
#include "pipeline/stages/view/series_buckets.h"
#include "pipeline/stages/view/view_plan.h"
#include "pipeline/text/text.h"

#include <array>
#include <cmath>

namespace millrace::stages {
namespace {

constexpr int32_t mostUnfetchedBuckets = 32'768;

struct Points {
    Groups groups; ///< The buckets that have had rows since the last fetch.
    SeriesBuckets buckets;
};

struct SeriesState : ViewState {
    Points settled;
    Points marked;
    SeriesBuckets open;
};

class SeriesPlan final : public ViewPlan<SeriesState> {
public:
    explicit SeriesPlan(Planning& planning) : aggregation_(planning.scope()), keyed_(planning.has("by")) {
        proposeNumber(planning, "value");
        proposeKey(planning, "by", false);
        if (planning.input().find("window_start") == nullptr)
            proposeTime(planning);

        const NamedExpr value = planning.expression("value");
        const NamedExpr key = keyed_ ? planning.expression("by") : NamedExpr{"", integerExpr(0)};
        const Expr plotted = plottable(planning, "value", value.expr, typeOf(value.expr, planning.scope()));
        const Expr time = buildExpr("epoch_us($0)", {plannedTime(planning)});
        if (planning.has("span"))
            span_ = planning.duration("span");
        setLabels(planning, value.name + (keyed_ ? " by " + key.name : " over time"), value.name);

        aggregation_.carry({"#time", time});
        aggregation_.addOwnKey({"#bucket", Type::Int64});
        aggregation_.addKey({"key", key.expr});
        for (const char* result : {"min($0)", "arg_min($0, $1)", "min($1)", "arg_max($0, $1)", "max($1)"})
            aggregation_.addResult({result, buildExpr(result, {time, plotted})});
        aggregation_.seal();
        const Expr width{.kind = Expr::Kind::Argument, .literal = Value::integer(1)};
        bucketOf_ = Projection({{"#bucket", buildExpr("floor_div($0, $1)", {Expr::column("#time"), width})}},
                               scopeOf(aggregation_.preparedFields()));
        drawsOpenRows = true;
        style = plannedStyle(planning);
        limit_ = planning.integer("limit", 1, 24);
        planFlag(planning);
        terms = {.time = plannedTimeText(planning), .key = keyed_ ? asOperand(planning.text("by")) : ""};
        if (terms.time == "window_start" || terms.time == "window_end")
            period_ = planning.input().period;
        counts_ = value.expr.kind == Expr::Kind::Column && planning.input().counts.contains(value.expr.name);
    }

private:
    void planFlag(Planning& planning) {
        if (!planning.has("flag"))
            return;
        const Expr flag = planning.expression("flag").expr;
        if (const Type type = typeOf(flag, planning.scope()); type != Type::Bool && type != Type::Null)
            planning.fail("flag", "A flag must be true or false, as temp > 90 is.");
        flag_ = Projection({{"flag", buildExpr("cast($0 as boolean)", {flag})}}, planning.scope());
    }

    void add(SeriesState& state, const Table& rows, Device& device) const override {
        addTo(state.settled, rows, device);
        if (flag_)
            addTo(state.marked, device.filter(rows, flag_->run(device, rows).columns[0]), device);
    }

    void replaceOpen(SeriesState& state, const Table* rows, Device& device) const override {
        Points points;
        if (rows != nullptr) {
            addTo(points, *rows, device);
            fetch(points, device);
        }
        state.open = std::move(points.buckets);
    }

    void addTo(Points& state, const Table& rows, Device& device) const {
        state.groups.follow(aggregation_, device);
        Table prepared = aggregation_.prepare(device, rows);
        const std::array width{Value::integer(int64_t{1} << state.buckets.shift())};
        prepared.columns.push_back(bucketOf_.run(device, prepared, width).columns[0]);
        state.groups.add(prepared);
        if (state.groups.size() > mostUnfetchedBuckets)
            fetch(state, device);
    }

    void fetch(Points& state, Device& device) const {
        state.groups.follow(aggregation_, device);
        const HostTable table =
            device.download(aggregation_.results(device, state.groups.sorted(state.groups.totals())));
        state.groups.clear();
        enum : uint8_t { Key, First, LowAt, Low, HighAt, High };
        const auto& column = table.columns;
        for (int32_t row = 0; row < table.rows; ++row) {
            const Value key = column[Key].value(row);
            if (!column[LowAt].isNull(row)) {
                state.buckets.add(key, {column[LowAt].integer(row), column[Low].real(row)});
                state.buckets.add(key, {column[HighAt].integer(row), column[High].real(row)});
            } else if (!column[First].isNull(row)) {
                state.buckets.add(key, {column[First].integer(row), NAN});
            }
        }
        state.buckets.trim(span_);
    }

    decltype(ViewData::content) draw(SeriesState& state, Device& device) const override {
        fetch(state.settled, device);
        if (flag_)
            fetch(state.marked, device);
        TimeSeriesData data = state.settled.buckets.data(keyed_, limit_, state.open, state.marked.buckets);
        size_t points = 0;
        for (const auto& line : data.lines)
            points += line.values.size();
        state.note = formatCount(points) + (points == 1 ? " point" : " points");
        if (period_ > 0) {
            const double bucket =
                std::ldexp(1e-6, std::max(state.settled.buckets.shift(), state.open.shift()));
            const double period = static_cast<double>(period_) / 1e6;
            fillEmptyWindows(data, period, bucket > period ? 3 * bucket : 0, counts_);
        }
        return data;
    }

    Aggregation aggregation_;
    Projection bucketOf_;
    std::optional<Projection> flag_;
    bool keyed_;
    size_t limit_ = 0;
    int64_t period_ = 0;
    bool counts_ = false;
    std::optional<int64_t> span_;
};

} // namespace

StageType timeSeries() {
    return {
        .name = "time_series",
        .title = "Time series",
        .category = Category::View,
        .summary = "Plots a number over time, with one line for each key.",
        .help = "Dense lines keep the lowest and highest point of each short period, so no spike is lost. "
                "Null and infinite values are gaps. So is a window with no rows, but for a count, which is 0 "
                "there. Windows that are still open are dotted.",
        .output = Output::None,
        .params =
            {
                {.name = "value",
                 .label = "Value",
                 .kind = ParamKind::Expression,
                 .help = "The number to plot.",
                 .required = true,
                 .example = "temp"},
                {.name = "by",
                 .label = "Line by",
                 .kind = ParamKind::Expression,
                 .help = "Each value of this gets its own line.",
                 .example = "one line"},
                timeParam(),
                spanParam(),
                {.name = "flag",
                 .label = "Mark",
                 .kind = ParamKind::Expression,
                 .help = "Points where this is true get a ring.",
                 .example = "none"},
                {.name = "limit",
                 .label = "Lines",
                 .kind = ParamKind::Integer,
                 .help = "The most lines to draw: those with the highest peaks, of the first 1,000 keys.",
                 .fallback = "24",
                 .cosmetic = true},
                titleParam(),
                unitParam(),
                scaleParam("scale", "Scale", true),
            },
        .example = {{"value", "mean"}, {"by", "site"}, {"span", "5m"}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("value") + (spec.text("by").empty() ? "" : " by " + spec.text("by"));
            },
        .plan = [](Planning& planning) { return std::make_shared<SeriesPlan>(planning); },
    };
}

} // namespace millrace::stages
