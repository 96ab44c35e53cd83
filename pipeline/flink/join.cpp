// A Join becomes the table's latest row for each key, and a join with that. In a streaming job it is a
// temporal join, whose table counts as having always held what it holds at the time of the export.
#include "pipeline/flink/draft.h"
#include "pipeline/stages/join/lookup.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::flink {
namespace {

/// Earlier than any row that has a time.
constexpr int64_t longAgo = -62'135'596'800'000'000;

void checkTable(const Step& step) {
    const PlannedStage& table = step.input(1);
    if (table.plan->output.snapshots && !step.draft.batch)
        throw NoEquivalent("In a streaming job, Flink cannot look rows up in running totals.");
    if (!table.plan->output.messages)
        return;
    if (step.draft.samples.at(*table.rowSources.begin()).hasTombstones)
        throw NoEquivalent("Its table has tombstones, which Flink would pass over.");
    step.note("Flink passes over tombstones, so a key never leaves the table.");
}

/// The order in which the table's rows replace each other, latest first.
std::string latestFirst(const Step& step, const Columns& table) {
    const PlannedStage& above = step.input(1);
    if (!step.draft.batch) {
        const Expr always = Expr::constant(Value::timestamp(longAgo));
        step.askForClock(
            {above.plan->output.bounded
                 ? always
                 : buildExpr("if(_time > $0, _time, $1)",
                             {Expr::constant(Value::timestamp(step.draft.now / 1'000 * 1'000)), always})},
            1);
        if (!above.plan->output.bounded)
            step.note("A change to the table after this export applies to the rows whose time is later than "
                      "its own.");
        return table(eventTime).text + " DESC";
    }
    TextList order;
    for (const std::string& name : orderOf(step.draft, above))
        order.push_back(table(name).text + " DESC");
    if (order.empty())
        step.note("If the table has a key twice, Flink may choose either row.");
    return order.empty() ? "`_on0`" : fmt::to_string(fmt::join(order, ", "));
}

/// The expression of each column that the stream gains, by its name there.
std::map<std::string, Expr> addedColumns(const Step& step) {
    Findings findings;
    Planning planning(step.stage.spec, *step.stage.type,
                      {&step.input(0).plan->output, &step.input(1).plan->output}, step.draft.context.folder,
                      findings);
    const Lookup lookup(planning);
    std::map<std::string, Expr> chosen;
    for (const NamedExpr& entry : step.expressions("select"))
        chosen[entry.name] = entry.expr;
    std::map<std::string, Expr> added;
    for (const Lookup::Added& column : lookup.added())
        added[column.field.name] = chosen.empty() ? Expr::column(column.stored) : chosen.at(column.stored);
    return added;
}

void passClockOn(const Step& step, const std::map<std::string, Expr>& added) {
    if (const auto& clock = step.demand().clock) {
        substituted(clock->time, [&](const std::string& name) -> std::optional<Expr> {
            if (added.contains(name))
                throw NoEquivalent(
                    "A window below it goes by a time from its table, but a watermark belongs to a source.");
            return std::nullopt;
        });
        step.askForClock(*clock);
    } else if (!step.draft.batch) {
        step.askForClock({Expr::column("_time"), 5'000'000, true});
    }
}

} // namespace

std::string join(const Step& step) {
    checkTable(step);
    if (const Sample& sample = step.draft.samples.at(*step.input(1).rowSources.begin());
        !sample.failure.empty() && step.input(1).plan->output.schema && step.expressions("select").empty())
        throw NoEquivalent(
            fmt::format("The columns of its table are not known. {} Let it be read, or list them in select.",
                        sample.failure));
    const std::map<std::string, Expr> added = addedColumns(step);
    passClockOn(step, added);
    const Columns stream = step.columns(0, "s");
    const Columns table = step.columns(1);

    const std::vector<NamedExpr> on = step.expressions("on");
    const std::vector<NamedExpr> keys = step.text("key").empty() ? on : step.expressions("key");
    TextList keyNames;
    TextList stored;
    TextList matches;
    for (size_t index = 0; index < on.size(); ++index) {
        const Sql left = translate(on[index].expr, stream);
        const Sql right = translate(keys[index].expr, table);
        const Type shared = left.type == Type::Timestamp || right.type == Type::Timestamp
                                ? Type::Timestamp
                                : commonType(left.type, right.type);
        keyNames.push_back(identifier(fmt::format("_on{}", index)));
        stored.push_back(convert(right, shared).text + " AS " + keyNames.back());
        matches.push_back(fmt::format("{} = t.{}", convert(left, shared).text, keyNames.back()));
    }
    const std::string select = step.selected([&](const std::string& name) {
        if (!added.contains(name))
            return stream(name);
        const Sql value = translate(added.at(name), table);
        const std::string column = identifier(fmt::format("_value{}", stored.size()));
        stored.push_back(value.text + " AS " + column);
        return Sql{"t." + column, value.type};
    });
    const std::string order = latestFirst(step, table);
    return step.view(fmt::format("SELECT *,\n  {}\nFROM {}", fmt::join(stored, ",\n  "), step.from(1)),
                     "rows") +
           step.view(fmt::format("SELECT *\nFROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY {} ORDER BY {}) "
                                 "AS `_age` FROM {})\nWHERE `_age` = 1",
                                 fmt::join(keyNames, ", "), order, identifier(step.nameOf("rows"))),
                     "latest") +
           step.view(fmt::format("SELECT {}\nFROM {} AS s\n{}JOIN {}{} AS t\nON {}", select, step.from(),
                                 step.text("unmatched") == "drop" ? "" : "LEFT ",
                                 identifier(step.nameOf("latest")),
                                 step.draft.batch ? "" : " FOR SYSTEM_TIME AS OF " + stream(eventTime).text,
                                 fmt::join(matches, " AND ")));
}

} // namespace millrace::flink
