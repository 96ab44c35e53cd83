#include "pipeline/flink/expressions.h"

#include "kernels/cpu/cpu_device.h"
#include "pipeline/flink/patterns.h"
#include "pipeline/plan/shape.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace millrace::flink {
namespace {

/// A pattern may repeat its arguments, so nesting multiplies the length.
constexpr size_t longestSql = 200'000;

bool isConstant(const Expr& expr) {
    return expr.kind != Expr::Kind::Column && std::ranges::all_of(expr.args, isConstant);
}

Value valueOf(const Expr& constant) {
    if (constant.kind == Expr::Kind::Literal)
        return constant.literal;
    const auto device = makeCpuDevice();
    const Table row{{1}};
    return device->download({row.rows, {compute(*device, row, constant)}}).columns[0].value(0);
}

bool fits(Type type, char letter) {
    constexpr std::string_view letters = "BIFTS";
    constexpr std::array types{Type::Bool, Type::Int64, Type::Float64, Type::Timestamp, Type::String};
    return type == types.at(letters.find(letter)) || (type == Type::Int64 && letter == 'F');
}

bool isAmong(std::string_view name, std::string_view names) {
    return fmt::format(",{},", names).find(fmt::format(",{},", name)) != std::string::npos;
}

std::string filled(std::string_view pattern, const std::vector<std::string>& parts) {
    std::string sql;
    for (size_t at = 0; at < pattern.size(); ++at)
        if (pattern[at] == '$' && at + 1 < pattern.size() && std::isdigit(pattern[at + 1]) != 0)
            sql += parts.at(pattern[++at] - '0');
        else
            sql += pattern[at];
    return sql;
}

/// Flink's own LIKE does not compile a constant pattern that has a backslash or a double quote.
std::string likeAsRegex(std::string_view pattern, std::string_view escape) {
    std::string regex = "(?s)\\A";
    for (bool escaped = false; !pattern.empty();) {
        if (!escaped && !escape.empty() && pattern.starts_with(escape)) {
            pattern.remove_prefix(escape.size());
            escaped = true;
            continue;
        }
        const auto byte = static_cast<unsigned char>(pattern.front());
        pattern.remove_prefix(1);
        if (!std::exchange(escaped, false) && (byte == '%' || byte == '_'))
            regex += byte == '%' ? ".*" : ".";
        else
            regex += byte >= 0x80 || std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte))
                                                             : fmt::format("\\x{:02x}", byte);
    }
    return regex + "\\z";
}

class Translator {
public:
    explicit Translator(const Columns& columns) : columns_(columns) {}

    Sql sql(const Expr& expr) const {
        if (expr.kind == Expr::Kind::Column)
            return columns_(expr.name);
        const Type result = type(expr);
        if (result == Type::Null || isConstant(expr))
            return {literal(result == Type::Null ? Value::null() : valueOf(expr)), result};
        std::string text = call(expr, result);
        if (text.size() > longestSql)
            throw NoEquivalent(
                "An expression grows too long in Flink's spelling. Split it over several stages.");
        return {std::move(text), result};
    }

    std::string as(const Expr& expr, Type wanted) const {
        const Type own = type(expr);
        if (own == wanted)
            return sql(expr).text;
        if (own == Type::Null)
            return literal(Value::null(wanted));
        if (own == Type::Int64 && wanted == Type::Float64 && !isConstant(expr))
            return fmt::format("CAST({} AS DOUBLE)", sql(expr).text);
        return sql(Expr::call("cast", {expr, Expr::constant(Value::text(std::string(typeName(wanted))))}))
            .text;
    }

private:
    Type type(const Expr& expr) const {
        try {
            return typeOf(expr, [this](const Expr& column) { return columns_(column.name).type; });
        } catch (const ExprError&) {
            // The whole was accepted, so this is a part that cannot be a value by itself.
            throw NoEquivalent("An interval of months or years cannot be exported.");
        }
    }

    /// The type in which values are compared or chosen among. Beside a timestamp, text is one.
    Type common(std::span<const Expr> values) const {
        Type shared = Type::Null;
        for (const Expr& value : values) {
            const Type own = type(value);
            shared = shared == Type::Timestamp || own == Type::Timestamp ? Type::Timestamp
                                                                         : commonType(shared, own);
        }
        return shared;
    }

    /// As as(), for a place where the other operand keeps the type wide, so that a constant needs no cast.
    std::string operand(const Expr& expr, Type wanted) const {
        if (!isConstant(expr) || type(expr) != wanted || valueOf(expr).isNull())
            return as(expr, wanted);
        std::string text = formatValue(valueOf(expr));
        if (wanted == Type::Int64 && !text.starts_with('-'))
            return text;
        return wanted == Type::String ? textLiteral(text) : as(expr, wanted);
    }

    std::vector<std::string> all(std::span<const Expr> values, Type wanted) const {
        std::vector<std::string> parts;
        for (const Expr& value : values)
            parts.push_back(as(value, wanted));
        return parts;
    }

    std::string call(const Expr& expr, Type result) const {
        const std::string& name = expr.name;
        const std::vector<Expr>& args = expr.args;
        if (name == "and" || name == "or")
            return fmt::format("({})", fmt::join(all(args, Type::Bool), name == "and" ? " AND " : " OR "));
        if (name == "is null")
            return fmt::format("({} IS NULL)", sql(args[0]).text);
        if (isAmong(name, "=,<>,<,<=,>,>=,is distinct from,between,in,nullif"))
            return comparison(name, args, result);
        if (isAmong(name, "case,case of,if,coalesce,ifnull,greatest,least"))
            return choice(name, args, result);
        if (isAmong(name, "||,concat,concat_ws"))
            return joining(name, all(args, Type::String));
        if (name == "like" && std::all_of(args.begin() + 1, args.end(), isConstant) &&
            !valueOf(args[1]).isNull())
            return like(args);
        if (name == "cast")
            return cast(expr, result);
        if (name == "interval")
            return as(buildExpr("$0 * epoch($1)", {args[0], Expr::call(name, {integerExpr(1), args[1]})}),
                      result);
        if (isAmong(name, "date_trunc,date_part,extract") && isConstant(args[0])) {
            const std::string unit = lowerCase(formatValue(valueOf(args[0])));
            return byPattern(name == "date_trunc" ? "date_trunc " + unit : unit, {args[1]}, result);
        }
        return byPattern(name, args, result);
    }

    std::string comparison(const std::string& name, const std::vector<Expr>& args, Type result) const {
        std::vector<std::string> parts = all(args, common(args));
        if (name != "in")
            parts[1] = operand(args[1], common(args));
        if (name == "in")
            return fmt::format("({} IN ({}))", parts[0], fmt::join(std::span(parts).subspan(1), ", "));
        if (name == "between")
            return filled("($0 BETWEEN $1 AND $2)", parts);
        if (name == "nullif")
            return fmt::format("CASE WHEN {} = {} THEN NULL ELSE {} END", parts[0], parts[1],
                               as(args[0], result));
        return fmt::format("({} {} {})", parts[0], name == "is distinct from" ? "IS DISTINCT FROM" : name,
                           parts[1]);
    }

    std::string choice(const std::string& name, const std::vector<Expr>& args, Type result) const {
        if (isAmong(name, "coalesce,ifnull"))
            return fmt::format("COALESCE({})", fmt::join(all(args, result), ", "));
        if (isAmong(name, "greatest,least")) {
            // Flink's are null if any value is.
            std::vector<std::string> parts = all(args, result);
            const std::string any = fmt::to_string(fmt::join(parts, ", "));
            for (std::string& part : parts)
                part = fmt::format("COALESCE({}, {})", part, any);
            return fmt::format("{}({})", name == "least" ? "LEAST" : "GREATEST", fmt::join(parts, ", "));
        }
        std::string text = "CASE";
        const bool hasSubject = name == "case of";
        for (size_t index = hasSubject ? 1 : 0; index + 1 < args.size(); index += 2)
            text += fmt::format(
                " WHEN {} THEN {}",
                as(hasSubject ? Expr::call("=", {args[0], args[index]}) : args[index], Type::Bool),
                as(args[index + 1], result));
        return fmt::format("{} ELSE {} END", text, as(args.back(), result));
    }

    std::string like(const std::vector<Expr>& args) const {
        const std::string pattern = formatValue(valueOf(args[1]));
        const std::string text = as(args[0], Type::String);
        if (args.size() == 2 && pattern.find_first_of("\\\"\r\n") == std::string::npos)
            return fmt::format("({} LIKE {})", text, textLiteral(pattern));
        return fmt::format(
            "REGEXP({}, {})", text,
            textLiteral(likeAsRegex(pattern, args.size() > 2 ? formatValue(valueOf(args[2])) : "")));
    }

    static std::string joining(const std::string& name, const std::vector<std::string>& parts) {
        if (name == "||")
            return filled("($0 || $1)", parts);
        return fmt::format("CONCAT_WS({}{})", name == "concat" ? "'', " : "", fmt::join(parts, ", "));
    }

    std::string cast(const Expr& expr, Type result) const {
        const std::string target = formatValue(expr.args[1].literal);
        const Expr& value = expr.args[0];
        if (target == "date")
            return sql(buildExpr("date(cast($0 as timestamp))", {value})).text;
        if (isAmong(target, "decimal,numeric") && expr.args.size() > 2)
            return sql(buildExpr("round(cast($0 as double), $1)",
                                 {value, expr.args.size() > 3 ? expr.args[3] : integerExpr(0)}))
                .text;
        return type(value) == result ? sql(value).text
                                     : byPattern(fmt::format("cast {}", typeName(result)), {value}, result);
    }

    std::string byPattern(const std::string& name, const std::vector<Expr>& args, Type result) const {
        std::vector<Type> types;
        std::vector<std::string_view> typeNames;
        typeNames.reserve(args.size());
        for (const Expr& argument : args)
            typeNames.push_back(typeName(types.emplace_back(type(argument))));
        if (std::ranges::count(types, Type::Null) > 0)
            return literal(Value::null(result));
        for (const Pattern& pattern : patterns()) {
            if (!isAmong(name, pattern.names) || !std::ranges::equal(types, pattern.arguments, fits))
                continue;
            if (pattern.sql.starts_with('='))
                return as(buildExpr(pattern.sql.substr(1), args), result);
            std::vector<std::string> parts;
            parts.reserve(args.size());
            for (size_t index = 0; index < args.size(); ++index)
                parts.push_back(
                    pattern.arguments[index] == 'I' && index > 0
                        ? operand(args[index], Type::Int64)
                        : as(args[index], pattern.arguments[index] == 'F' ? Type::Float64 : types[index]));
            return filled(pattern.sql, parts);
        }
        throw NoEquivalent(
            fmt::format("{}({}) has no equivalent in Flink.", name, fmt::join(typeNames, ", ")));
    }

    const Columns& columns_;
};

} // namespace

Sql translate(const Expr& expr, const Columns& columns) {
    return Translator(columns).sql(expr);
}

Sql convert(const Sql& value, Type type) {
    const Columns only = [&](const std::string&) { return value; };
    return {Translator(only).as(Expr::column("value"), type), type};
}

} // namespace millrace::flink
