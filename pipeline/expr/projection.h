#pragma once

#include "kernels/device.h"
#include "pipeline/expr/expr.h"

namespace millrace {

/// Gives the type of an Expr::Kind::Column, or throws ExprError. Type::Null fits wherever any type does.
using Scope = std::function<Type(const Expr& column)>;

/// Checks an expression and gives its type. Throws ExprError, also for an aggregate.
Type typeOf(const Expr& expr, const Scope& scope);

/// Expressions compiled into one device program. Constant, and cheap to copy.
class Projection {
public:
    Projection() = default;
    /// Throws ExprError. Common parts are computed once.
    Projection(const std::vector<NamedExpr>& outputs, const Scope& scope);

    const std::vector<Field>& fields() const;
    /// What a device is asked to run. Its arguments are null.
    const Program& program() const;

    /// The named outputs, with the rows of `input`. Its columns are found by name, and those that the
    /// scope called Type::Null need not be there. A lone column is passed on, not copied. Does not wait.
    Table run(Device& device, const Table& input, std::span<const Value> arguments = {}) const;

    struct Link {
        const Projection* projection;
        bool addsColumns; ///< The links after it read its outputs by name.
    };
    /// One program that does the work of all these, which take no arguments. Its outputs are to travel with
    /// the rows, until each link's takeOrRun() takes its own.
    static Projection fused(std::span<const Link> links);
    static bool isFusedOutput(std::string_view name);
    /// As run(), unless `input` has the outputs from a fused() program.
    Table takeOrRun(Device& device, Table& input) const;

private:
    Table assemble(const Table& input, std::span<const Column> computed) const;

    struct Plan;
    std::shared_ptr<const Plan> plan_;
};

} // namespace millrace
