#pragma once

#include "pipeline/expr/expr.h"
#include "pipeline/flink/spelling.h"

#include <functional>

namespace millrace::flink {

/// Gives the SQL of a column, by name.
using Columns = std::function<Sql(const std::string& name)>;

/// Takes an expression that planning has accepted, and that calls no aggregate. Throws NoEquivalent.
Sql translate(const Expr& expr, const Columns& columns);
/// As a Union or a comparison converts it.
Sql convert(const Sql& value, Type type);

} // namespace millrace::flink
