#include "pipeline/expr/projection.h"

#include "pipeline/expr/check/call_site.h"
#include "pipeline/expr/check/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {
namespace {

using expr::CallSite;
using expr::ProgramBuilder;
using expr::SqlType;
using expr::Term;

constexpr std::string_view fusedPrefix = "#fused ";

Term checkCall(const Expr& call, const Scope& scope, ProgramBuilder& builder);

Term check(const Expr& expr, const Scope& scope, ProgramBuilder& builder) {
    if (expr.kind == Expr::Kind::Call)
        return checkCall(expr, scope, builder);
    if (expr.kind == Expr::Kind::RowIndex)
        return {builder.rowIndex(), SqlType::Int, &expr};
    const Type type = expr.kind == Expr::Kind::Column ? scope(expr) : expr.literal.type;
    if (type == Type::Null || expr.kind == Expr::Kind::Literal)
        return CallSite(builder, expr).constant(type == Type::Null ? Value() : expr.literal);
    return {expr.kind == Expr::Kind::Column ? builder.input({expr.name, type})
                                            : builder.argument(expr.index, type),
            expr::sqlTypeOf(type), &expr};
}

Term checkCall(const Expr& call, const Scope& scope, ProgramBuilder& builder) {
    if (expr::findFunction(call.name) == nullptr) {
        const int nameEnd = std::min(call.span.end, call.span.begin + static_cast<int>(call.name.size()));
        throw ExprError(expr::noSuchFunction(call.name), {call.span.begin, nameEnd});
    }
    if (call.distinct)
        throw ExprError(fmt::format("distinct belongs in count, not in {}.", call.name), call.span);
    std::vector<Term> args;
    args.reserve(call.args.size());
    for (const Expr& arg : call.args)
        args.push_back(check(arg, scope, builder));
    Term result = CallSite(builder, call).apply(call.name, std::move(args));
    result.source = &call;
    return result;
}

/// A term that a column can hold.
Term checkOutput(const Expr& expr, const Scope& scope, ProgramBuilder& builder) {
    const Term term = check(expr, scope, builder);
    if (term.type == SqlType::Months)
        throw ExprError("Months have no fixed length. Add them to a timestamp.", expr.span);
    return term.type == SqlType::Interval ? CallSite(builder, expr).convert(term, SqlType::Real) : term;
}

const Column& columnOf(const Table& table, const Field& field) {
    const Column* column = table.find(field.name);
    if (column == nullptr || column->type != field.type)
        throw std::logic_error(
            fmt::format("An expression was planned for the {} column {}, which its batch lacks",
                        typeName(field.type), field.name));
    return *column;
}

Program withArguments(const expr::BuiltProgram& built, std::span<const Value> arguments) {
    Program program = built.program;
    for (const auto [index, constant] : built.arguments) {
        Value& value = program.constants[constant];
        if (index >= std::ssize(arguments) ||
            (arguments[index].type != value.type && !arguments[index].isNull()))
            throw std::logic_error(
                fmt::format("An expression lacks its {} argument {}", typeName(value.type), index));
        value.data = arguments[index].data;
    }
    return program;
}

std::vector<Column> compute(const expr::BuiltProgram& built, Device& device, const Table& table,
                            std::span<const Value> arguments) {
    if (built.program.outputs.empty())
        return {};
    Table input{table.rows};
    input.columns.reserve(built.inputs.size());
    for (const Field& field : built.inputs)
        input.columns.push_back(columnOf(table, field));
    if (built.arguments.empty())
        return device.evaluate(built.program, input);
    return device.evaluate(withArguments(built, arguments), input);
}

std::string fusedName(const Program& program, size_t output) {
    return fmt::format("{}{} {}", fusedPrefix, fmt::ptr(&program), output);
}

/// Adds the steps of `built`, with the nodes in `made` for those of its inputs. Gives the nodes of its
/// outputs.
std::vector<int> addSteps(ProgramBuilder& builder, const expr::BuiltProgram& built,
                          const std::map<std::string, int>& made) {
    std::vector<int> nodes;
    for (const Program::Node& node : built.program.nodes) {
        std::array<int, maxArity> args{};
        for (int i = 0; i < node.arity(); ++i)
            args.at(i) = nodes[node.args.at(i)];
        if (node.kind == Program::Node::Kind::Call)
            nodes.push_back(builder.call(*node.function, std::span(args).first(node.arity())));
        else if (node.kind == Program::Node::Kind::Constant)
            nodes.push_back(builder.literal(built.program.constants[node.index]));
        else if (node.kind == Program::Node::Kind::RowIndex || !built.arguments.empty())
            throw std::logic_error("An expression that numbers rows or takes arguments cannot be fused");
        else if (const auto found = made.find(built.inputs[node.index].name); found != made.end())
            nodes.push_back(found->second);
        else
            nodes.push_back(builder.input(built.inputs[node.index]));
    }
    std::vector<int> outputs;
    outputs.reserve(built.program.outputs.size());
    for (const int node : built.program.outputs)
        outputs.push_back(nodes[node]);
    return outputs;
}

} // namespace

struct Projection::Plan {
    std::vector<Field> fields;
    /// For each field, the column that is passed on or the place among the program's outputs.
    std::vector<std::variant<Field, size_t>> origins;
    expr::BuiltProgram built;
};

Type typeOf(const Expr& expr, const Scope& scope) {
    ProgramBuilder builder;
    return columnTypeOf(checkOutput(expr, scope, builder).type);
}

Projection::Projection(const std::vector<NamedExpr>& outputs, const Scope& scope) {
    auto plan = std::make_shared<Plan>();
    ProgramBuilder builder;
    std::vector<int> computed;
    for (const auto& [name, expr] : outputs) {
        const Term term = checkOutput(expr, scope, builder);
        plan->fields.push_back({name, columnTypeOf(term.type)});
        if (const Field* input = builder.inputAt(term.node)) {
            plan->origins.emplace_back(*input);
            continue;
        }
        const size_t place = std::ranges::find(computed, term.node) - computed.begin();
        if (place == computed.size())
            computed.push_back(term.node);
        plan->origins.emplace_back(place);
    }
    plan->built = builder.build(computed);
    plan_ = std::move(plan);
}

const std::vector<Field>& Projection::fields() const {
    static const std::vector<Field> none;
    return plan_ ? plan_->fields : none;
}

const Program& Projection::program() const {
    static const Program none;
    return plan_ ? plan_->built.program : none;
}

Table Projection::run(Device& device, const Table& input, std::span<const Value> arguments) const {
    return plan_ ? assemble(input, compute(plan_->built, device, input, arguments)) : Table{input.rows};
}

Projection Projection::fused(std::span<const Link> links) {
    auto plan = std::make_shared<Plan>();
    ProgramBuilder builder;
    std::map<std::string, int> made;
    std::vector<int> computed;
    for (const auto [projection, addsColumns] : links) {
        const Plan& own = *projection->plan_;
        const std::vector<int> outputs = addSteps(builder, own.built, made);
        for (size_t output = 0; output < outputs.size(); ++output) {
            const Program& program = own.built.program;
            plan->fields.push_back({fusedName(program, output), program.nodes[program.outputs[output]].type});
            plan->origins.emplace_back(computed.size());
            computed.push_back(outputs[output]);
        }
        const std::map<std::string, int> before = made;
        for (size_t i = 0; addsColumns && i < own.fields.size(); ++i) {
            const auto* passed = std::get_if<Field>(&own.origins[i]);
            made[own.fields[i].name] = passed == nullptr ? outputs[std::get<size_t>(own.origins[i])]
                                       : before.contains(passed->name) ? before.at(passed->name)
                                                                       : builder.input(*passed);
        }
    }
    plan->built = builder.build(computed);
    Projection result;
    result.plan_ = std::move(plan);
    return result;
}

bool Projection::isFusedOutput(std::string_view name) {
    return name.starts_with(fusedPrefix);
}

Table Projection::takeOrRun(Device& device, Table& input) const {
    std::vector<Column> computed;
    for (size_t output = 0; output < program().outputs.size(); ++output) {
        const auto found = std::ranges::find(input.columns, fusedName(program(), output), &Column::name);
        if (found == input.columns.end())
            return run(device, input);
        computed.push_back(std::move(*found));
        input.columns.erase(found);
    }
    return assemble(input, computed);
}

Table Projection::assemble(const Table& input, std::span<const Column> computed) const {
    Table output{input.rows};
    output.columns.reserve(plan_->fields.size());
    for (size_t i = 0; i < plan_->fields.size(); ++i) {
        const auto* passed = std::get_if<Field>(&plan_->origins[i]);
        Column& column = output.columns.emplace_back(
            passed != nullptr ? columnOf(input, *passed) : computed[std::get<size_t>(plan_->origins[i])]);
        column.name = plan_->fields[i].name;
        column.type = plan_->fields[i].type;
    }
    return output;
}

} // namespace millrace
