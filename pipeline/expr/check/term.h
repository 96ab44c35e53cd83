#pragma once

#include "pipeline/expr/expr.h"

namespace millrace::expr {

/// The column types, and two lengths of time that exist only inside an expression.
enum class SqlType : uint8_t {
    Null,
    Bool,
    Int,
    Real,
    Time,
    String,
    Bytes,
    List,
    Tensor,
    Interval, ///< Held as microseconds. Counts as its seconds wherever a number is wanted.
    Months,   ///< Has no fixed length, so it can only move a timestamp.
};

SqlType sqlTypeOf(Type type);
Type columnTypeOf(SqlType type);
/// "an integer", "a string" and so on.
std::string_view nounOf(SqlType type);

/// A checked part of an expression.
struct Term {
    int node = 0; ///< In the ProgramBuilder.
    SqlType type = SqlType::Null;
    const Expr* source = nullptr; ///< What the user wrote, for errors.

    /// The same bits, read as another type.
    Term as(SqlType other) const { return {node, other, source}; }
};

} // namespace millrace::expr
