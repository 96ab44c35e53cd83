#pragma once

#include <string>

namespace millrace {

/// A value of a Tensor column as nested JSON arrays, with null for what is not finite.
std::string tensorJson(std::string_view cell);
/// For display: its numbers if they are few, and otherwise its type.
std::string tensorSummary(std::string_view cell);

} // namespace millrace
