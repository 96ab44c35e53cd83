#include "tests/support/views.h"

#include "pipeline/engine/view_rows.h"
#include "pipeline/text/text.h"
#include "tests/support/pipelines.h"

#include <fmt/ranges.h>

namespace millrace::test {
namespace {

struct Speller {
    bool markOpen;

    std::string operator()(const TimeSeriesData& data) const {
        std::string text;
        for (const TimeSeriesData::Line& line : data.lines) {
            for (size_t i = 0; i < line.seconds.size(); ++i)
                text += fmt::format("{} {} {}\n", line.key, line.seconds[i], line.values[i]);
            for (size_t i = 0; i < line.openSeconds.size(); ++i)
                text += fmt::format("{} {} {}{}\n", line.key, line.openSeconds[i], line.openValues[i],
                                    markOpen ? "?" : "");
        }
        return text;
    }
    std::string operator()(const HistogramData& data) const {
        return fmt::format("{} {} {} {}\n{}\n", data.start, data.width, data.below, data.above,
                           fmt::join(data.counts, "\n"));
    }
    std::string operator()(const BarData& data) const {
        std::string text;
        for (size_t i = 0; i < data.values.size(); ++i)
            text += fmt::format("{} {}\n", data.labels[i], data.values[i]);
        return text;
    }
    std::string operator()(const GridData& data) const {
        std::string text;
        for (const GridData::Cell& cell : data.cells)
            text += fmt::format("{} {} {}\n", placeOf(data, true, cell.x), placeOf(data, false, cell.y),
                                cell.count);
        return text;
    }
    std::string operator()(const NumberData& data) const {
        return data.value ? fmt::format("{}{}\n", *data.value, data.alarmed() ? "!" : "") : "null\n";
    }
    /// Pictures, maps and evaluations, by the rows that they export.
    template <class Other>
    std::string operator()(const Other& data) const {
        return (*this)(TableData{rowsOfView({.content = data})});
    }
    std::string operator()(const TableData& data) const {
        std::string text;
        for (int32_t row = 0; row < data.rows.rows; ++row)
            for (const HostColumn& column : data.rows.columns)
                text += formatValue(column.value(row)) + (&column == &data.rows.columns.back() ? '\n' : ' ');
        return text;
    }
};

} // namespace

std::string viewText(const Snapshot& snapshot, const std::string& id, bool markOpen) {
    const auto status = snapshot.stages.find(id);
    if (status == snapshot.stages.end() || !status->second.view)
        return {};
    return std::visit(Speller{markOpen}, status->second.view->content);
}

std::shared_ptr<const Snapshot> awaitPlace(const Engine& engine, int64_t place) {
    return await(engine, [place](const Snapshot& now) { return now.shownPlace == place && !now.replaying; });
}

} // namespace millrace::test
