#pragma once

#include "kernels/host_table.h"

#include <optional>

// What views draw: already reduced to a size that can be drawn as it is.

namespace millrace {

struct TimeSeriesData {
    struct Line {
        std::string key;             ///< Empty if the view has no key.
        std::vector<double> seconds; ///< Since 1970, ascending. At most a few thousand.
        std::vector<double> values;  ///< NaN is a gap.
        // The same for windows that are still open, whose values may yet change.
        std::vector<double> openSeconds{};
        std::vector<double> openValues{};
        Value keyValue{};
        // The points whose flag is set.
        std::vector<double> markSeconds{};
        std::vector<double> markValues{};
        std::optional<int64_t> frameEnd{}; ///< Of a spectrum's latest frame.
    };

    std::vector<Line> lines; ///< In order of key.
    int64_t hiddenLines = 0;
    bool elapsed = false;  ///< The times are small numbers: show them as elapsed time, not as dates.
    bool spectrum = false; ///< The lines' `seconds` are frequencies, in Hz.
};

struct HistogramData {
    double start = 0; ///< Bin `i` runs from `start + i * width` up to the next.
    double width = 1;
    std::vector<int64_t> counts;
    int64_t below = 0;
    int64_t above = 0;
};

struct BarData {
    std::vector<std::string> labels; ///< Largest value first.
    std::vector<double> values;
    int64_t hiddenBars = 0;
    std::vector<Value> keys{};     ///< What the labels spell.
    std::optional<double> total{}; ///< Of all bars, hidden ones too, if shares are to be shown.
};

struct TableData {
    HostTable rows; ///< The latest rows, oldest first, or the start of a snapshot.
    int64_t totalRows = 0;
    bool snapshot = false;
    int sortedBy = -1; ///< The column that the rows are in order of instead, if any.
    bool descending = false;
    int shareColumn = -1; ///< The one that was added, in per cent.
};

/// Points, or once there are many, the counts in the cells of a grid.
struct GridData {
    struct Axis {
        std::string label{};
        double width = 0; ///< Cell `i` runs from `i * width` up to the next. 0 for points.
        bool log = false; ///< Places along it are logarithms to base 10.
    };
    struct Cell {
        double x = 0; ///< Its number, or a point's place.
        double y = 0;
        int64_t count = 0;
        double level = 0;
    };

    Axis x;
    Axis y;
    std::vector<Cell> cells; ///< In order of x, then y.
    bool overTime = false;   ///< `x` is in milliseconds since 1970.
    std::string
        levelLabel{}; ///< If set, cells are coloured by their level, which is above 0, and not by count.
};

struct NumberData {
    std::optional<double> value{};
    // It is in alarm beyond these.
    std::optional<double> above{};
    std::optional<double> below{};

    bool alarmed() const { return value && ((above && *value > *above) || (below && *value < *below)); }
};

/// The latest picture of each key.
struct FramesData {
    struct Box {
        double left = 0; ///< In pixels of the frame.
        double top = 0;
        double right = 0;
        double bottom = 0;
        std::string label;
        double score = 0;
        int64_t kind = 0; ///< The number of its class.
    };
    struct Frame {
        std::string key;
        std::string caption;
        int32_t width = 0;
        int32_t height = 0;
        std::string pixels; ///< Red, green and blue bytes, row by row.
        std::vector<Box> boxes;
    };

    std::vector<Frame> frames; ///< In order of key.
    int64_t hiddenFrames = 0;
};

/// The channels of one tensor.
struct MapsData {
    struct Map {
        std::string name;
        std::vector<float> values; ///< Row by row.
        float least = 0;
        float greatest = 0;
    };

    int32_t width = 0;
    int32_t height = 0;
    std::vector<Map> maps;
    int64_t hiddenMaps = 0;
    bool oneScale = false; ///< All are shaded by the same range, and not each by its own.
};

/// How a model's scores are spread for each true answer.
struct EvaluationData {
    static constexpr int steps = 1'000;

    // Entry `i` counts the scores from `i / steps` up to the next step. The last counts those of just 1.
    std::vector<int64_t> positives;
    std::vector<int64_t> negatives;
    int threshold = steps / 2; ///< The first step that counts as yes.
};

struct ViewStyle {
    std::string unit{};
    bool log = false; ///< The axis of values, or of a histogram's counts.
};

/// What a view draws, as SQL over its input. Empty where it has no such thing.
struct ViewTerms {
    std::string time{};
    std::string key{};
    std::string value{};
    std::string across{}; ///< A scatter's x.
    std::optional<std::vector<std::string>>
        rowKeys{}; ///< The columns that tell a table's rows apart, if known.
};

struct ViewData {
    std::string title;
    std::string valueLabel;
    std::variant<TimeSeriesData, HistogramData, BarData, TableData, GridData, NumberData, FramesData,
                 MapsData, EvaluationData>
        content;
    ViewTerms terms{};
    ViewStyle style{};
};

} // namespace millrace
