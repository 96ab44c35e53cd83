#include "pipeline/models/filters.h"

#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

namespace millrace {
namespace {

struct Preset {
    std::string name;
    std::vector<std::string> filters;
};

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{
        {"blur", {"blur: 1/16 2/16 1/16; 2/16 4/16 2/16; 1/16 2/16 1/16"}},
        {"sharpen", {"sharpen: 0 -1 0; -1 5 -1; 0 -1 0"}},
        {"sobel", {"across: -1 0 1; -2 0 2; -1 0 1", "down: -1 -2 -1; 0 0 0; 1 2 1"}},
        // Each answers where the picture is brighter on that side.
        {"edges",
         {"east: -1 0 1; -2 0 2; -1 0 1", "north-east: 0 1 2; -1 0 1; -2 -1 0",
          "north: 1 2 1; 0 0 0; -1 -2 -1", "north-west: 2 1 0; 1 0 -1; 0 -1 -2",
          "west: 1 0 -1; 2 0 -2; 1 0 -1", "south-west: 0 -1 -2; 1 0 -1; 2 1 0",
          "south: -1 -2 -1; 0 0 0; 1 2 1", "south-east: -2 -1 0; -1 0 1; 0 1 2"}},
        {"outline", {"outline: -1 -1 -1; -1 8 -1; -1 -1 -1"}},
        {"identity", {"identity: 0 0 0; 0 1 0; 0 0 0"}},
    };
    return all;
}

Filter parseGrid(std::string text) {
    Filter filter;
    if (const size_t colon = text.rfind(':'); colon != std::string::npos) {
        filter.name = text.substr(0, colon);
        text.erase(0, colon + 1);
    }
    std::ranges::replace(text, ',', ' ');
    std::istringstream rows(text);
    for (std::string row; std::getline(rows, row, ';');) {
        std::istringstream cells(row);
        int width = 0;
        for (std::string cell; cells >> cell; ++width)
            weightOf(filter.cells.emplace_back(cell));
        if (width > 0 && filter.height++ > 0 && width != filter.width)
            throw std::invalid_argument(
                fmt::format("Row {} of a filter has {} weights, but the first has {}.", filter.height, width,
                            filter.width));
        filter.width = std::max(filter.width, width);
    }
    if (filter.height % 2 == 0 || filter.width % 2 == 0 ||
        std::max(filter.height, filter.width) > Filter::mostSide)
        throw std::invalid_argument(fmt::format(
            "A filter has {} rows of {}. Both must be odd, so that it has a centre, and at most {}.",
            filter.height, filter.width, Filter::mostSide));
    return filter;
}

} // namespace

std::string Filter::text() const {
    std::string spelled = name.empty() ? "" : name + ": ";
    for (int index = 0; index < std::ssize(cells); ++index)
        spelled += (index == 0 ? "" : index % width == 0 ? "; " : " ") + cells[index];
    return spelled;
}

std::vector<std::string> filterPresets() {
    std::vector<std::string> names;
    std::ranges::transform(presets(), std::back_inserter(names), &Preset::name);
    return names;
}

float weightOf(const std::string& cell) {
    const char* const end = cell.data() + cell.size();
    double above = 0;
    double below = 1;
    auto read = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, above);
    if (read.ec == std::errc() && read.ptr != end && *read.ptr == '/')
        read = std::from_chars(read.ptr + 1, end, below);
    if (read.ec != std::errc() || read.ptr != end || below == 0 || !(std::abs(above / below) < 1e30))
        throw std::invalid_argument(
            fmt::format("\"{}\" is not a weight, such as -2, 0.5 or 1/9.", startOfText(cell, 40)));
    return static_cast<float>(above / below);
}

std::vector<Filter> parseFilters(const std::vector<std::string>& entries) {
    std::vector<Filter> filters;
    for (const std::string& entry : entries) {
        const auto preset = std::ranges::find(presets(), lowerCase(entry), &Preset::name);
        if (preset != presets().end())
            std::ranges::transform(preset->filters, std::back_inserter(filters), parseGrid);
        else if (entry.find_first_of("0123456789") != std::string::npos)
            filters.push_back(parseGrid(entry));
        else
            throw std::invalid_argument(
                fmt::format("There is no filter {}.{} Choose from {}, or write rows such "
                            "as 1 0 -1; 2 0 -2; 1 0 -1.",
                            entry, didYouMean(entry, filterPresets()), fmt::join(filterPresets(), ", ")));
    }
    return filters;
}

} // namespace millrace
