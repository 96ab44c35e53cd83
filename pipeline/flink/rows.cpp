// The stages that pass rows on: Filter, Compute, Union and Top.
#include "pipeline/flink/draft.h"

#include <fmt/ranges.h>

namespace millrace::flink {

std::string filter(const Step& step) {
    if (const auto& clock = step.demand().clock)
        step.askForClock(*clock);
    const Sql condition =
        convert(translate(step.expressions("where").at(0).expr, step.columns()), Type::Bool);
    return step.view(fmt::format("SELECT {}\nFROM {}\nWHERE {}", step.selected(step.columns()), step.from(),
                                 condition.text));
}

std::string compute(const Step& step) {
    std::map<std::string, Expr> made;
    const auto overInput = [&](const Expr& expr) {
        return substituted(expr, [&](const std::string& name) {
            return made.contains(name) ? std::optional(made.at(name)) : std::nullopt;
        });
    };
    for (const NamedExpr& entry : step.expressions("select"))
        made[entry.name] = overInput(entry.expr);
    if (const auto& clock = step.demand().clock)
        step.askForClock({overInput(clock->time), clock->delay, clock->optional});
    const std::string select = step.selected(
        [&](const std::string& name) { return translate(overInput(Expr::column(name)), step.columns()); });
    return step.view(fmt::format("SELECT {}\nFROM {}", select, step.from()));
}

std::string unionAll(const Step& step) {
    TextList queries;
    for (int port = 0; port < std::ssize(step.stage.inputs); ++port) {
        if (const auto& clock = step.demand().clock)
            step.askForClock(*clock, port);
        const std::string select = step.selected([&](const std::string& name) {
            const Sql own = step.columns(port)(name);
            return convert(own, step.stage.plan->output.typeOf(name).value_or(own.type));
        });
        queries.push_back(fmt::format("SELECT {}\nFROM {}", select, step.from(port)));
    }
    return step.view(fmt::to_string(fmt::join(queries, "\nUNION ALL\n")));
}

std::string top(const Step& step) {
    const Columns input = step.columns();
    TextList keys;
    TextList entries{"*"};
    for (const NamedExpr& key : step.expressions("by")) {
        keys.push_back(identifier(fmt::format("_by{}", keys.size())));
        entries.push_back(translate(key.expr, input).text + " AS " + keys.back());
    }
    const std::string value = translate(step.expressions("value").at(0).expr, input).text;
    entries.push_back(value + " AS `_ranked`");
    TextList order{step.text("order") == "largest" ? "`_ranked` DESC" : "`_ranked` ASC"};
    // Of equal values the earlier row wins.
    const TextList ties = orderOf(step.draft, step.input());
    for (const std::string& name : ties)
        order.push_back(input(name).text + " ASC NULLS LAST");
    if (ties.empty())
        step.note("Of equal values, Flink may choose another row.");

    TextList identity = keys;
    identity.emplace_back("`_rank`");
    const std::string select = step.selected([&](const std::string& name) {
        return name == "rank"   ? Sql{"`_rank`", Type::Int64}
               : name == rowKey ? Sql{keyText(identity), Type::String}
                                : input(name);
    });
    return step.view(fmt::format("SELECT {}\nFROM {}\nWHERE {} IS NOT NULL", fmt::join(entries, ",\n  "),
                                 step.from(), value),
                     "rows") +
           step.view(fmt::format("SELECT {}\nFROM (SELECT *, ROW_NUMBER() OVER ({}ORDER BY {}) AS `_rank` "
                                 "FROM {})\nWHERE `_rank` <= {}",
                                 select,
                                 keys.empty() ? "" : fmt::format("PARTITION BY {} ", fmt::join(keys, ", ")),
                                 fmt::join(order, ", "), identifier(step.nameOf("rows")), step.text("n")));
}

} // namespace millrace::flink
