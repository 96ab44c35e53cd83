#include "ui/plots/tiles/view_summary.h"

#include "pipeline/engine/confusion.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace millrace {
namespace {

constexpr int mostLines = 4;

std::string linesOf(const TimeSeriesData& series) {
    std::string text;
    int lines = 0;
    for (const auto& line : series.lines) {
        if (line.values.empty() || lines++ >= mostLines)
            continue;
        if (series.spectrum)
            text += fmt::format("  {:<11} strongest at {:.5g} Hz\n", line.key,
                                line.seconds[std::ranges::max_element(line.values) - line.values.begin()]);
        else
            text += fmt::format("  {:<11} {:.5g}, the latest of {} points\n", line.key, line.values.back(),
                                line.values.size());
    }
    return text;
}

std::string linesOf(const HistogramData& bins) {
    if (bins.counts.empty())
        return {};
    const auto fullest = static_cast<double>(std::ranges::max_element(bins.counts) - bins.counts.begin());
    return fmt::format("  {} rows, most often from {:.5g} to {:.5g}\n",
                       std::accumulate(bins.counts.begin(), bins.counts.end(), bins.below + bins.above),
                       bins.start + fullest * bins.width, bins.start + (fullest + 1) * bins.width);
}

std::string linesOf(const BarData& bars) {
    std::string text;
    for (int i = 0; i < std::ssize(bars.values) && i < mostLines; ++i)
        text += fmt::format("  {:<11} {:.8g}\n", bars.labels[i], bars.values[i]);
    return text;
}

std::string linesOf(const TableData& table) {
    std::string text;
    for (int i = 0; i < std::min(table.rows.rows, mostLines); ++i) {
        const int row = table.snapshot || table.sortedBy >= 0 ? i : table.rows.rows - 1 - i;
        for (const HostColumn& column : table.rows.columns)
            text += fmt::format("  {}={}", column.name, formatValue(column.value(row)));
        text += '\n';
    }
    return text;
}

std::string linesOf(const GridData& grid) {
    int64_t rows = 0;
    for (const GridData::Cell& cell : grid.cells)
        rows += cell.count;
    return rows == 0 ? ""
                     : fmt::format("  {} rows in {} {}\n", rows, grid.cells.size(),
                                   grid.x.width > 0 ? "cells" : "points");
}

std::string linesOf(const NumberData& number) {
    return number.value ? fmt::format("  {:.8g}{}\n", *number.value, number.alarmed() ? ", in alarm" : "")
                        : "";
}

std::string linesOf(const FramesData& data) {
    std::string text;
    for (const FramesData::Frame& frame : data.frames)
        text += fmt::format("  {} × {} pixels, {} boxes {}\n", frame.width, frame.height, frame.boxes.size(),
                            frame.caption);
    return text;
}

std::string linesOf(const MapsData& data) {
    return data.maps.empty()
               ? ""
               : fmt::format("  {} maps of {} × {}\n", data.maps.size(), data.width, data.height);
}

std::string linesOf(const EvaluationData& data) {
    const Confusion at(data, data.threshold);
    return at.total() == 0 ? ""
                           : fmt::format("  precision {:.3f}, recall {:.3f}, AUC {:.3f} over {} rows\n",
                                         at.precision(), at.recall(), areaUnderRoc(data), at.total());
}

} // namespace

std::string summarise(const ViewData& view) {
    const std::string lines = std::visit([](const auto& content) { return linesOf(content); }, view.content);
    return view.title + '\n' + (lines.empty() ? "  no rows yet\n" : lines);
}

} // namespace millrace
