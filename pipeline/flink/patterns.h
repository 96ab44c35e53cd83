#pragma once

#include <span>
#include <string_view>

namespace millrace::flink {

/// How Flink spells one of our functions for some types of argument.
struct Pattern {
    std::string_view names; ///< Separated by commas.
    /// A letter for each argument: Bool, Integer, Float (or an integer), String or Timestamp.
    std::string_view arguments;
    /// With `$0`, `$1`... for the arguments. After a leading `=`, it is in our own SQL, and is translated in
    /// turn.
    std::string_view sql;
};

/// The first that fits is taken. An interval is a float of seconds.
std::span<const Pattern> patterns();

} // namespace millrace::flink
