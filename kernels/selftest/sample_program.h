#pragma once

#include "kernels/program.h"

namespace millrace::selftest {

/// The types of the columns that these programs read.
inline constexpr std::array sampleTypes{Type::Int64, Type::Float64, Type::String, Type::Bool};

/// Every kind of node and of result: nulls, overflow, text that is passed on, cut and written. The constants
/// follow from `variant`, and the nodes do not.
Program sampleProgram(int variant);

/// The float times 1.8 plus 32, and whether that is above 70.
Program arithmeticProgram();

/// Whether the float is above 70, and the minute of the integer, which is in milliseconds.
Program hotMinuteProgram();

} // namespace millrace::selftest
