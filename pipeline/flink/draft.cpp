#include "pipeline/flink/draft.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::flink {
namespace {

bool isBlank(const std::string& text) {
    return text.find_first_not_of(" \t\r\n") == std::string::npos;
}

} // namespace

std::string Step::text(const std::string& param) const {
    return isBlank(stage.spec.text(param)) ? stage.type->param(param)->fallback : stage.spec.text(param);
}

std::vector<NamedExpr> Step::expressions(const std::string& param) const {
    std::vector<NamedExpr> parsed;
    for (const std::string& entry :
         isBlank(stage.spec.text(param)) ? TextList{text(param)} : stage.spec.list(param))
        if (!isBlank(entry))
            parsed.push_back(parseNamedExpr(entry));
    return parsed;
}

void Step::note(const std::string& sentence) const {
    if (std::string line = fmt::format("Stage {}: {}", stage.spec.id, sentence);
        std::ranges::count(draft.notes, line) == 0)
        draft.notes.push_back(std::move(line));
}

Columns Step::columns(int port, const std::string& alias) const {
    return [&above = input(port), &asked = draft.demands[input(port).spec.id].columns,
            alias](const std::string& name) {
        const Type type = name == eventTime ? Type::Timestamp
                          : name == rowKey  ? Type::String
                                            : above.plan->output.typeOf(name).value_or(Type::Null);
        if (type == Type::Null)
            return Sql{literal(Value::null())};
        if (std::ranges::count(asked, name) == 0)
            asked.push_back(name);
        return Sql{(alias.empty() ? "" : alias + ".") + identifier(name), type};
    };
}

void Step::askForClock(const Clock& clock, int port) const {
    std::optional<Clock>& known = draft.demands[input(port).spec.id].clock;
    if (known && !known->optional && !clock.optional && known->delay != clock.delay && !draft.batch)
        note("The windows that share its source all get the longest allow_late among them.");
    if (!known || known->optional)
        known = clock;
    else if (sameExpr(known->time, clock.time))
        known->delay = std::max(known->delay, clock.delay);
    else if (!clock.optional)
        throw NoEquivalent("Windows that share a source go by different times, but Flink gives a source one "
                           "watermark. Add a second source.");
}

std::string Step::selected(const Columns& source) const {
    TextList entries;
    for (const std::string& name : demand().columns)
        entries.push_back(named(source(name).text, name));
    return entries.empty() ? "1 AS `_one`" : fmt::to_string(fmt::join(entries, ",\n  "));
}

std::string Step::view(const std::string& query, const std::string& part) const {
    return fmt::format("\nCREATE TEMPORARY VIEW {} AS\n{};\n",
                       identifier(part.empty() ? stage.spec.id : nameOf(part)), query);
}

TextList orderOf(const Draft& draft, const PlannedStage& stage) {
    const Shape& shape = stage.plan->output;
    if (shape.messages)
        return draft.plan.find(*stage.rowSources.begin())->spec.type == "kafka"
                   ? TextList{"_time", "_partition", "_offset"}
                   : TextList();
    TextList columns = shape.identity.value_or(TextList());
    std::ranges::stable_partition(columns, [](const std::string& name) { return name == "window_start"; });
    std::erase_if(columns, [&](const std::string& name) { return shape.find(name) == nullptr; });
    return columns;
}

Expr substituted(const Expr& expr,
                 const std::function<std::optional<Expr>(const std::string&)>& replacement) {
    if (expr.kind == Expr::Kind::Column)
        return replacement(expr.name).value_or(expr);
    Expr result = expr;
    for (Expr& argument : result.args)
        argument = substituted(argument, replacement);
    return result;
}

std::string named(const std::string& sql, const std::string& name) {
    return sql == identifier(name) ? sql : sql + " AS " + identifier(name);
}

std::string keyText(const TextList& keys) {
    return keys.empty() ? "CAST('[]' AS STRING)"
                        : fmt::format("CAST(JSON_ARRAY({} NULL ON NULL) AS STRING)", fmt::join(keys, ", "));
}

} // namespace millrace::flink
