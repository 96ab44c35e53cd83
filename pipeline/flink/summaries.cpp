// Window and Group: a view of their keys and arguments, and a GROUP BY over that.
#include "pipeline/flink/draft.h"
#include "pipeline/stages/aggregate/aggregation.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::flink {
namespace {

class Summary {
public:
    explicit Summary(const Step& step) : step_(step) {
        for (const NamedExpr& key : step.expressions("by")) {
            const Sql column = prepare(key.expr);
            keys_.push_back(column.text);
            known_.emplace_back(key.expr, define(key.name, column));
        }
    }

    const TextList& keys() const { return keys_; }

    /// Gives a result a name.
    Expr define(const std::string& name, Sql sql) {
        const std::string id = fmt::format("#{}", totals_.size());
        totals_[id] = std::move(sql);
        return name.empty() ? Expr::column(id) : results_[name] = Expr::column(id);
    }

    std::string select() {
        const std::vector<NamedExpr> entries = step_.expressions("select");
        return step_.selected([&](const std::string& name) {
            if (name == rowKey)
                return Sql{keyText(keys_), Type::String};
            return translate(overTotals(Expr::column(name), entries),
                             [this](const std::string& id) { return totals_.at(id); });
        });
    }

    /// Call it last.
    std::string rows(const std::string& time = {}) {
        if (!time.empty())
            prepared_.push_back(named(time, eventTime));
        return step_.view(
            fmt::format("SELECT {}\nFROM {}{}",
                        prepared_.empty() ? "1 AS `_one`" : fmt::to_string(fmt::join(prepared_, ",\n  ")),
                        step_.from(), time.empty() ? "" : fmt::format("\nWHERE {} > {}", time, timeless)),
            "rows");
    }

private:
    Sql prepare(const Expr& expr) {
        const Sql value = translate(expr, step_.columns());
        const std::string column = identifier(fmt::format("_in{}", prepared_.size()));
        prepared_.push_back(value.text + " AS " + column);
        return {column, value.type};
    }

    /// `earlier` are the results that it may name.
    Expr overTotals(const Expr& expr, std::span<const NamedExpr> earlier) {
        for (const auto& [original, total] : known_)
            if (sameExpr(original, expr) &&
                (expr.kind != Expr::Kind::Column || !results_.contains(expr.name)))
                return total;
        if (expr.kind == Expr::Kind::Column) {
            if (results_.contains(expr.name))
                return results_.at(expr.name);
            const auto entry = std::ranges::find(earlier, expr.name, &NamedExpr::name);
            if (entry == earlier.end())
                throw NoEquivalent("In Flink, a window or a join below it would have no time to go by.");
            return overTotals(entry->expr, earlier.first(entry - earlier.begin()));
        }
        if (Aggregation::hasAggregate(expr) && std::ranges::none_of(expr.args, Aggregation::hasAggregate))
            return known_.emplace_back(expr, define({}, aggregate(expr))).second;
        Expr result = expr;
        for (Expr& argument : result.args)
            argument = overTotals(argument, earlier);
        return result;
    }

    Sql aggregate(const Expr& call) {
        const std::string& name = call.name;
        if (call.args.empty())
            return {"COUNT(*)", Type::Int64};
        if (name == "approx_count_distinct")
            step_.note("approx_count_distinct becomes an exact count.");
        if (name == "count" || name == "approx_count_distinct")
            return {fmt::format("COUNT({}{})", call.distinct || name != "count" ? "DISTINCT " : "",
                                prepare(call.args[0]).text),
                    Type::Int64};
        if (name == "count_if")
            return {fmt::format("COUNT({})", prepare(buildExpr("case when $0 then 1 end", call.args)).text),
                    Type::Int64};
        if (name == "avg" || name == "stddev")
            return {fmt::format("{}({})", name == "avg" ? "AVG" : "STDDEV_SAMP",
                                prepare(buildExpr("cast($0 as double)", call.args)).text),
                    Type::Float64};
        if (name != "sum" && name != "min" && name != "max")
            throw NoEquivalent(fmt::format("The aggregate {} has no equivalent in Flink.", name));
        const Sql value = prepare(call.args[0]);
        return {fmt::format("{}({})",
                            name == "sum"   ? "SUM"
                            : name == "min" ? "MIN"
                                            : "MAX",
                            value.text),
                value.type};
    }

    const Step& step_;
    TextList prepared_;
    TextList keys_;
    std::map<std::string, Sql> totals_;
    std::map<std::string, Expr> results_; ///< The keys and the window's bounds.
    std::vector<std::pair<Expr, Expr>> known_;
};

int64_t durationOf(const Step& step, const std::string& param, int64_t otherwise = 0) {
    return parseDuration(step.text(param)).value_or(otherwise);
}

std::string windowsOf(const Step& step, const TextList& keys) {
    const std::string rows = "TABLE " + identifier(step.nameOf("rows"));
    const std::string time = fmt::format("DESCRIPTOR({})", identifier(eventTime));
    if (const int64_t gap = durationOf(step, "gap"); gap > 0)
        return fmt::format("SESSION({}{}, {}, {})", rows,
                           keys.empty() ? "" : fmt::format(" PARTITION BY ({})", fmt::join(keys, ", ")), time,
                           interval(gap));
    const int64_t size = durationOf(step, "size");
    const int64_t every = durationOf(step, "every", size);
    if (size % every != 0)
        throw NoEquivalent("In Flink, a window's size must be a multiple of every.");
    return every == size ? fmt::format("TUMBLE({}, {}, {})", rows, time, interval(size))
                         : fmt::format("HOP({}, {}, {}, {})", rows, time, interval(every), interval(size));
}

std::string timeOf(const Step& step) {
    const Shape& input = step.input().plan->output;
    const Expr time = buildExpr("as_time($0)", {step.text("time").empty()
                                                    ? Expr::column(input.messages ? "_time" : "window_start")
                                                    : step.expressions("time").at(0).expr});
    if (step.draft.batch && !step.text("allow_late").empty())
        step.note("Flink runs a bounded job as a batch, in which no row is late.");
    if (step.draft.batch && !input.messages)
        return translate(time, step.columns()).text;
    // In a bounded read nothing is late, and this is the longest delay that Flink takes.
    const bool waitsForEnd = input.bounded && !step.draft.batch;
    step.askForClock({time, durationOf(step, "allow_late", waitsForEnd ? 999 * microsPerDay : 5'000'000)});
    return step.columns()(eventTime).text;
}

} // namespace

std::string window(const Step& step) {
    Summary summary(step);
    for (const char* bound : {"window_start", "window_end"})
        summary.define(bound, {identifier(bound), Type::Timestamp});
    const std::string select = summary.select();
    TextList keys{"`window_start`", "`window_end`"};
    keys.insert(keys.end(), summary.keys().begin(), summary.keys().end());
    return summary.rows(timeOf(step)) +
           step.view(fmt::format("SELECT {}\nFROM TABLE({})\nGROUP BY {}", select,
                                 windowsOf(step, summary.keys()), fmt::join(keys, ", ")));
}

std::string group(const Step& step) {
    Summary summary(step);
    const std::string select = summary.select();
    return summary.rows() +
           step.view(
               fmt::format("SELECT {}\nFROM {}\nGROUP BY {}", select, identifier(step.nameOf("rows")),
                           summary.keys().empty() ? "()" : fmt::to_string(fmt::join(summary.keys(), ", "))));
}

} // namespace millrace::flink
