#include "pipeline/trace/picks.h"

#include "pipeline/expr/expr.h"
#include "pipeline/expr/spelling.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace millrace {
namespace {

int64_t microsAt(double seconds, int64_t unit) {
    constexpr double latest = 9e12;
    return std::llround(std::clamp(seconds, -latest, latest) * (1e6 / static_cast<double>(unit))) * unit;
}

/// Bins have round edges, which the sum of a start and some widths misses by a little.
std::string edgeText(const HistogramData& bins, int bin) {
    const int decimals = std::max(1, 2 - static_cast<int>(std::floor(std::log10(bins.width))));
    const double edge = bins.start + bin * bins.width;
    if (std::abs(edge) > 1e15 || decimals > 15)
        return fmt::format("{:.14e}", edge);
    std::string text = fmt::format("{:.{}f}", edge, decimals);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return text == "-0" ? "0" : text;
}

} // namespace

std::string pointCondition(const ViewData& view, const TimeSeriesData::Line& line, double seconds) {
    const std::string time =
        view.terms.time.empty()
            ? "true"
            : sqlEquals(view.terms.time, Value::timestamp(line.frameEnd.value_or(microsAt(seconds, 1))));
    return view.terms.key.empty() ? time : sqlEquals(view.terms.key, line.keyValue) + " and " + time;
}

std::string timesCondition(const ViewData& view, double fromSeconds, double toSeconds) {
    return fmt::format("{} between {} and {}", view.terms.time, sqlTimestamp(microsAt(fromSeconds, 1'000)),
                       sqlTimestamp(microsAt(toSeconds, 1'000)));
}

std::string binsCondition(const ViewData& view, int first, int last) {
    const auto& bins = std::get<HistogramData>(view.content);
    std::vector<std::string> parts;
    if (first >= 0)
        parts.push_back(fmt::format("{} >= {}", view.terms.value, edgeText(bins, first)));
    if (last < std::ssize(bins.counts))
        parts.push_back(fmt::format("{} < {}", view.terms.value, edgeText(bins, last + 1)));
    if (parts.size() < 2)
        parts.push_back(fmt::format("isfinite({})", view.terms.value));
    return fmt::format("{}", fmt::join(parts, " and "));
}

std::string cellsCondition(const ViewData& view, const GridData::Cell& low, const GridData::Cell& high) {
    const auto& grid = std::get<GridData>(view.content);
    const auto along = [](const std::string& term, double width, double from, double to) {
        if (width > 0)
            return fmt::format("{0} >= {1:.15g} and {0} < {2:.15g}", term, from * width + 0.0,
                               (to + 1) * width);
        return from == to ? sqlEquals(term, Value::real(from))
                          : fmt::format("{} between {} and {}", term, from, to);
    };
    const auto timeAt = [&](double cell) {
        return sqlTimestamp(microsAt(std::ceil(cell * grid.x.width) / 1e3, 1'000));
    };
    const std::string across = grid.overTime ? fmt::format("{0} >= {1} and {0} < {2}", view.terms.time,
                                                           timeAt(low.x), timeAt(high.x + 1))
                                             : along(view.terms.across, grid.x.width, low.x, high.x);
    return across + " and " + along(view.terms.value, grid.y.width, low.y, high.y);
}

std::string barCondition(const ViewData& view, size_t bar) {
    return sqlEquals(view.terms.key, std::get<BarData>(view.content).keys.at(bar));
}

std::string rowCondition(const ViewData& view, int32_t row) {
    const HostTable& rows = std::get<TableData>(view.content).rows;
    const auto& keys = view.terms.rowKeys;
    const bool byKeys =
        keys && std::ranges::all_of(*keys, [&](const std::string& key) { return rows.find(key) != nullptr; });
    std::vector<std::string> parts;
    const int added = std::get<TableData>(view.content).shareColumn;
    for (const HostColumn& column : std::span(rows.columns).first(added < 0 ? rows.columns.size() : added))
        if (byKeys ? std::ranges::count(*keys, column.name) > 0 : column.type < Type::List)
            parts.push_back(sqlEquals(quoteName(column.name), column.value(row)));
    return parts.empty() ? "true" : fmt::format("{}", fmt::join(parts, " and "));
}

} // namespace millrace
