#include "pipeline/engine/view_rows.h"

#include "pipeline/engine/confusion.h"

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

HostTable tableOf(const std::vector<Field>& fields) {
    HostTable table;
    for (const Field& field : fields)
        table.columns.emplace_back(field.name, field.type);
    return table;
}

void append(HostTable& table, const std::vector<Value>& values) {
    for (size_t column = 0; column < values.size(); ++column)
        table.columns[column].append(values[column]);
    ++table.rows;
}

Value numberOrNull(double number) {
    return std::isfinite(number) ? Value::real(number) : Value::null();
}

Value timeAt(double seconds) {
    return Value::timestamp(std::llround(std::clamp(seconds, -9e12, 9e12) * 1e6));
}

struct Rows {
    std::string value;

    HostTable ofSpectrum(const TimeSeriesData& data) const {
        HostTable table =
            tableOf({{"frequency", Type::Float64}, {"key", Type::String}, {value, Type::Float64}});
        for (const TimeSeriesData::Line& line : data.lines)
            for (size_t i = 0; i < line.seconds.size(); ++i)
                append(table,
                       {numberOrNull(line.seconds[i]), Value::text(line.key), numberOrNull(line.values[i])});
        return table;
    }
    HostTable operator()(const TimeSeriesData& data) const {
        if (data.spectrum)
            return ofSpectrum(data);
        HostTable table = tableOf({{"time", Type::Timestamp},
                                   {"key", Type::String},
                                   {value, Type::Float64},
                                   {"provisional", Type::Bool}});
        for (const TimeSeriesData::Line& line : data.lines)
            for (const bool open : {false, true}) {
                const std::vector<double>& seconds = open ? line.openSeconds : line.seconds;
                for (size_t i = 0; i < seconds.size(); ++i)
                    append(table,
                           {timeAt(seconds[i]), Value::text(line.key),
                            numberOrNull((open ? line.openValues : line.values)[i]), Value::boolean(open)});
            }
        return table;
    }
    HostTable operator()(const HistogramData& data) const {
        HostTable table =
            tableOf({{"from", Type::Float64}, {"up_to", Type::Float64}, {"count", Type::Int64}});
        const int64_t bins = std::ssize(data.counts);
        const auto edge = [&](int64_t bin) {
            return bin < 0 || bin > bins ? Value::null()
                                         : Value::real(data.start + static_cast<double>(bin) * data.width);
        };
        for (int64_t bin = data.below > 0 ? -1 : 0; bin < bins + (data.above > 0 ? 1 : 0); ++bin)
            append(table, {edge(bin), edge(bin + 1),
                           Value::integer(bin < 0      ? data.below
                                          : bin < bins ? data.counts[bin]
                                                       : data.above)});
        return table;
    }
    HostTable operator()(const BarData& data) const {
        HostTable table = tableOf({{"label", Type::String}, {value, Type::Float64}});
        for (size_t bar = 0; bar < data.values.size(); ++bar)
            append(table, {Value::text(data.labels[bar]), numberOrNull(data.values[bar])});
        return table;
    }
    HostTable operator()(const TableData& data) const { return data.rows; }
    HostTable operator()(const GridData& data) const {
        const Type across = data.overTime ? Type::Timestamp : Type::Float64;
        const bool levels = !data.levelLabel.empty();
        HostTable table =
            tableOf({{data.x.label, across},
                     {data.y.label, Type::Float64},
                     levels ? Field{data.levelLabel, Type::Float64} : Field{"count", Type::Int64}});
        if (data.x.width > 0) {
            table.columns.emplace_back(data.x.label + " up to", across);
            table.columns.emplace_back(data.y.label + " up to", Type::Float64);
        }
        const auto x = [&](double cell) {
            return (data.overTime ? timeAt : numberOrNull)(placeOf(data, true, cell));
        };
        const auto y = [&](double cell) { return numberOrNull(placeOf(data, false, cell)); };
        for (const GridData::Cell& cell : data.cells) {
            std::vector row{x(cell.x), y(cell.y),
                            levels ? Value::real(cell.level) : Value::integer(cell.count), x(cell.x + 1),
                            y(cell.y + 1)};
            row.resize(table.columns.size());
            append(table, row);
        }
        return table;
    }
    HostTable operator()(const NumberData& data) const {
        HostTable table = tableOf({{value, Type::Float64}});
        append(table, {numberOrNull(data.value.value_or(NAN))});
        return table;
    }
    HostTable operator()(const FramesData& data) const {
        HostTable table = tableOf({{"key", Type::String}, {"label", Type::String}, {"score", Type::Float64}});
        for (const char* corner : {"x1", "y1", "x2", "y2"})
            table.columns.emplace_back(corner, Type::Float64);
        for (const FramesData::Frame& frame : data.frames)
            for (const FramesData::Box& box : frame.boxes)
                append(table, {Value::text(frame.key), Value::text(box.label), numberOrNull(box.score),
                               Value::real(box.left), Value::real(box.top), Value::real(box.right),
                               Value::real(box.bottom)});
        return table;
    }
    HostTable operator()(const MapsData& data) const {
        HostTable table = tableOf(
            {{"channel", Type::String}, {"x", Type::Int64}, {"y", Type::Int64}, {"value", Type::Float64}});
        for (const MapsData::Map& map : data.maps)
            for (int64_t index = 0; index < std::ssize(map.values); ++index)
                append(table, {Value::text(map.name), Value::integer(index % data.width),
                               Value::integer(index / data.width), numberOrNull(map.values[index])});
        return table;
    }
    HostTable operator()(const EvaluationData& data) const {
        HostTable table =
            tableOf({{"threshold", Type::Float64}, {"precision", Type::Float64}, {"recall", Type::Float64}});
        for (const char* count : {"true_positives", "false_positives", "false_negatives", "true_negatives"})
            table.columns.emplace_back(count, Type::Int64);
        for (int step = 0; step < std::ssize(data.positives); ++step) {
            const Confusion at(data, step);
            append(table,
                   {Value::real(static_cast<double>(step) / EvaluationData::steps),
                    numberOrNull(at.precision()), numberOrNull(at.recall()), Value::integer(at.found),
                    Value::integer(at.falseAlarms), Value::integer(at.missed), Value::integer(at.cleared)});
        }
        return table;
    }
};

} // namespace

HostTable rowsOfView(const ViewData& view) {
    return std::visit(Rows{view.valueLabel}, view.content);
}

double placeOf(const GridData& grid, bool across, double cell) {
    const GridData::Axis& axis = across ? grid.x : grid.y;
    const double place = axis.width > 0 ? cell * axis.width : cell;
    return axis.log ? std::pow(10.0, place) : across && grid.overTime ? place / 1e3 : place;
}

} // namespace millrace
