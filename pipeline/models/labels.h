#pragma once

#include <string>
#include <vector>

namespace millrace {

/// The names of a model's classes, from a name on each line, lines such as `3,cat` or `n02123045 cat`, a JSON
/// array or object, or a Python dict. A class that is left out is named by its number.
/// Throws std::invalid_argument with a sentence that names the cause.
std::vector<std::string> parseLabels(std::string_view text);

} // namespace millrace
