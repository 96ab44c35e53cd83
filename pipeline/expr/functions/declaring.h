#pragma once

// What each file of this folder needs to declare functions.

#include "kernels/cpu/expr/lift.h"
#include "kernels/cpu/expr/simd.h"
#include "pipeline/expr/check/call_site.h"

#define ROW MILLRACE_ROW_FUNCTION

namespace millrace::expr {

using enum SqlType;
using rows::Text;
namespace simd = cpu::simd;

/// For RowFunction::withRoom().
template <int64_t Fixed, int64_t... Times>
Room room(const ConstantSizes& /*sizes*/) {
    return {Fixed, {Times...}};
}

/// True only if converting to a float loses nothing.
inline bool isExactlyReal(int64_t value) {
    return value >= -(1L << 53) && value <= 1L << 53;
}

/// A function that is short for an expression, whatever the types of its `count` arguments.
inline Rule shortFor(int count, std::string_view pattern) {
    return {count, count, [pattern](CallSite& call) { return call.expand(pattern, call.args); }};
}

/// The overload that `make(type, value)` gives for each type, where `value` is of its C++ type.
template <class Make>
Overloads forEachType(Make make) {
    return {make(Int, int64_t()),    make(Real, double()), make(Time, int64_t()), make(Interval, int64_t()),
            make(Months, int64_t()), make(String, Text()), make(Bytes, Text()),   make(List, Text()),
            make(Tensor, Text()),    make(Bool, bool())};
}

} // namespace millrace::expr
