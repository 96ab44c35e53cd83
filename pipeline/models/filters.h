#pragma once

#include <string>
#include <vector>

namespace millrace {

/// The weights of one convolution.
struct Filter {
    static constexpr int mostSide = 15;

    std::string name; ///< May be empty.
    int height = 0;   ///< Both are odd.
    int width = 0;
    std::vector<std::string> cells; ///< Row by row, as they were written.

    /// As parseFilters() reads it.
    std::string text() const;
    bool operator==(const Filter&) const = default;
};

std::vector<std::string> filterPresets();

/// Of a number or a fraction such as `1/9`. Throws std::invalid_argument.
float weightOf(const std::string& cell);

/// Each entry is a preset, which may be several filters, or rows of weights with an optional name:
/// `edge: 1 0 -1; 2 0 -2; 1 0 -1`. Throws std::invalid_argument with a sentence that names the cause.
std::vector<Filter> parseFilters(const std::vector<std::string>& entries);

} // namespace millrace
