#include "pipeline/trace/picks.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/plot.h"
#include "ui/theme/theme.h"

#include <set>

namespace millrace {
namespace {

using Line = TimeSeriesData::Line;

/// Beyond this many points in all, a pen wider than one pixel costs too much.
constexpr size_t mostPointsForWidePen = 1500;
/// Each dot of a wide pen is a shape of its own.
constexpr size_t mostPointsForWideDots = 200;
constexpr size_t mostPointsForDots = 24;
/// A bin that is empty but for rounding must not squeeze the rest into a corner.
constexpr double deepestSpectrum = 1e-8;

/// The index of the point nearest in time. The line has at least one.
size_t nearestIndex(const std::vector<double>& seconds, double time) {
    const size_t after = std::ranges::lower_bound(seconds, time) - seconds.begin();
    const bool takeEarlier =
        after == seconds.size() || (after > 0 && time - seconds[after - 1] < seconds[after] - time);
    return takeEarlier ? after - 1 : after;
}

struct Reading {
    const Line* line = nullptr;
    double seconds = 0;
    double value = 0;
    bool open = false;
};

std::optional<Reading> nearestReading(const Line& line, double time) {
    std::optional<Reading> nearest;
    for (const bool open : {false, true}) {
        const std::vector<double>& seconds = open ? line.openSeconds : line.seconds;
        if (seconds.empty())
            continue;
        const size_t at = nearestIndex(seconds, time);
        if (!nearest || std::abs(seconds[at] - time) < std::abs(nearest->seconds - time))
            nearest = Reading{&line, seconds[at], (open ? line.openValues : line.values)[at], open};
    }
    return nearest;
}

/// Whether a point has a gap on both sides, so that no stroke would show it.
bool hasLonePoint(const Line& line) {
    const auto drawn = [&](size_t i) { return i < line.values.size() && std::isfinite(line.values[i]); };
    for (size_t i = 0; i < line.values.size(); ++i)
        if (drawn(i) && !drawn(i - 1) && !drawn(i + 1))
            return true;
    return false;
}

class LinePlot : public Plot {
public:
    LinePlot(Legend* caption, std::optional<double> recentSpan, bool counts = false)
        : Plot(caption, Reach::Time), recentSpan_(recentSpan), counts_(counts), dates_(dateTicker()),
          elapsed_(elapsedTicker(recentSpan.has_value())), numbers_(numberTicker(counts ? 1 : 0)),
          marks_(new QCPCurve(xAxis, yAxis)) {
        setLocale(QLocale::c());
        marks_->setLineStyle(QCPCurve::lsNone);
        marks_->setLayer("axes");
    }

private:
    const TimeSeriesData& series() const { return std::get<TimeSeriesData>(view().content); }

    bool dated() const { return !series().elapsed && !series().spectrum && !recentSpan_; }

    QString nameOf(const Line& line) const {
        return QString::fromStdString(line.key.empty() && series().lines.size() == 1 ? view().valueLabel
                                                                                     : line.key);
    }

    /// A key keeps its colour for as long as it is shown, whichever others come and go.
    void assignColors() {
        const auto& lines = series().lines;
        std::erase_if(seriesOf_, [&](const auto& entry) {
            return std::ranges::find(lines, entry.first, &Line::key) == lines.end();
        });
        std::set<size_t> taken;
        for (const auto& entry : seriesOf_)
            taken.insert(entry.second);
        size_t next = 0;
        for (const Line& line : lines) {
            while (taken.contains(next))
                ++next;
            if (seriesOf_.emplace(line.key, next).second)
                ++next;
        }
    }

    /// NaN where there is a gap.
    double drawable(double value) const {
        return std::isfinite(value) && (value > 0 || !view().style.log) ? value : qQNaN();
    }
    /// The values' axis fits what is in sight.
    void takeIn(Extent& values, double seconds, double value) const {
        if (!std::isnan(drawable(value)) && (!inSight_ || inSight_->contains(seconds)))
            values.add(value);
    }

    void drawMarks() {
        QVector<QCPCurveData> points;
        for (const Line& line : series().lines)
            for (size_t i = 0; i < line.markSeconds.size(); ++i)
                if (!std::isnan(drawable(line.markValues[i])))
                    points.append(
                        {static_cast<double>(points.size()), line.markSeconds[i], line.markValues[i]});
        marks_->data()->set(points, true);
        marks_->setScatterStyle(
            {QCPScatterStyle::ssCircle, QPen(Theme::colors().error, 1.5), Qt::NoBrush, 8});
    }

    void drawLine(QCPGraph* drawn, const Line& line, bool sparse, Extent& times, Extent& values) {
        QVector<QCPGraphData> points(std::ssize(line.seconds));
        for (qsizetype i = 0; i < points.size(); ++i) {
            points[i] = {line.seconds[i], drawable(line.values[i])};
            times.add(line.seconds[i]);
            takeIn(values, line.seconds[i], line.values[i]);
        }
        drawn->data()->set(points, true);
        drawn->setName(nameOf(line));
        const QColor color = lineColor(seriesOf_.at(line.key));
        drawn->setPen(QPen(color, sparse ? 1.5 : 0));
        const bool dots = line.seconds.size() <= mostPointsForDots && !recentSpan_;
        drawn->setScatterStyle(dots || hasLonePoint(line)
                                   ? QCPScatterStyle(QCPScatterStyle::ssDisc, color, sparse ? 4 : 2)
                                   : QCPScatterStyle());
    }

    /// Goes on from the line's last settled point.
    void drawOpen(QCPCurve* drawn, const Line& line, bool sparse, bool few, Extent& times, Extent& values) {
        QVector<QCPCurveData> points;
        if (!line.seconds.empty() && !line.openSeconds.empty() && line.seconds.back() < line.openSeconds[0])
            points.append({-1, line.seconds.back(), drawable(line.values.back())});
        for (size_t i = 0; i < line.openSeconds.size(); ++i) {
            points.append({static_cast<double>(i), line.openSeconds[i], drawable(line.openValues[i])});
            times.add(line.openSeconds[i]);
            // The newest window has only begun, and its count would pull the axis down at each start.
            const bool begun = i + 1 == line.openSeconds.size() && line.seconds.size() + i > 1;
            if (!begun)
                takeIn(values, line.openSeconds[i], line.openValues[i]);
        }
        drawn->data()->set(points, true);
        drawn->setName(nameOf(line));
        const QColor color = withAlpha(lineColor(seriesOf_.at(line.key)), 0.7F);
        drawn->setPen(QPen(color, sparse && few ? 1.5 : 0, sparse ? Qt::DotLine : Qt::SolidLine));
        drawn->setScatterStyle(line.seconds.size() + line.openSeconds.size() <= mostPointsForDots
                                   ? QCPScatterStyle(QCPScatterStyle::ssCircle, color, 4)
                                   : QCPScatterStyle());
    }

    void arrangeAxes(const Extent& times, const Extent& values) {
        setScale(xAxis, false, series().spectrum ? hertz_ : dated() ? dates_ : elapsed_);
        setScale(yAxis, view().style.log, numbers_);
        if (recentSpan_) {
            xAxis->setRange(-*recentSpan_, 0);
            yAxis->setRange(0, std::max(1.0, values.high * 1.15));
            return;
        }
        if (!times.empty())
            setSpan(xAxis, times.low, times.high, 0.01);
        if (counts_)
            setSpan(yAxis, 0, std::max(1.0, values.high * 1.05), 0.03);
        else if (series().spectrum && view().style.log && !values.empty())
            setSpan(yAxis, std::max(values.low, values.high * deepestSpectrum), values.high, 0.08);
        else if (!values.empty())
            setSpan(yAxis, values.low, values.high, 0.08);
    }

    void arrange() override {
        const auto& lines = series().lines;
        while (graphCount() > std::ssize(lines))
            removeGraph(graphCount() - 1);
        while (graphCount() < std::ssize(lines))
            addGraph();
        for (; openParts_.size() > lines.size(); openParts_.pop_back())
            removePlottable(openParts_.back());
        while (openParts_.size() < lines.size())
            openParts_.push_back(new QCPCurve(xAxis, yAxis));
        assignColors();
        setReach(series().spectrum ? Reach::Across : Reach::Time);
        inSight_ = zoomedAcross();
        drawMarks();

        size_t points = 0;
        size_t openPoints = 0;
        for (const Line& line : lines) {
            points += line.seconds.size() + line.openSeconds.size();
            openPoints += line.openSeconds.size();
        }
        // A spectrum is all steep strokes, which a wide pen draws slowly.
        const bool sparse = points <= mostPointsForWidePen && !series().spectrum;
        Extent times;
        Extent values;
        std::vector<Legend::Entry> entries;
        for (int i = 0; i < graphCount(); ++i) {
            drawLine(graph(i), lines[i], sparse, times, values);
            drawOpen(openParts_[i], lines[i], sparse, openPoints <= mostPointsForWideDots, times, values);
            entries.push_back({nameOf(lines[i]), seriesOf_.at(lines[i].key)});
        }
        arrangeAxes(times, values);

        QStringList notes;
        if (!view().style.unit.empty())
            notes << QString::fromStdString(view().style.unit);
        if (series().hiddenLines > 0)
            notes << Legend::tr("%1 more not drawn").arg(series().hiddenLines);
        if (dated() && !times.empty())
            notes << dayAndZoneText(times.high);
        if (series().spectrum)
            notes << Legend::tr("→ Hz");
        caption().setContent(std::move(entries), notes.join(" · "));
    }

    std::optional<Readout> readoutAt(QPoint pointer) const override {
        if (!axisRect()->rect().contains(pointer))
            return {};
        const double wanted = xAxis->pixelToCoord(pointer.x());
        std::optional<double> time;
        std::vector<Reading> nearest;
        for (const Line& line : series().lines) {
            const auto reading = nearestReading(line, wanted);
            if (!reading)
                continue;
            nearest.push_back(*reading);
            if (!time || std::abs(reading->seconds - wanted) < std::abs(*time - wanted))
                time = reading->seconds;
        }
        if (!time)
            return {};

        Readout readout;
        readout.heading = series().spectrum ? withUnit(readingText(*time), "Hz")
                          : dated()         ? momentText(*time)
                                            : elapsedText(std::round(*time * 1e3) / 1e3);
        readout.cursorX = xAxis->coordToPixel(*time);
        for (const auto& [line, seconds, value, open] : nearest) {
            const QPointF mark(xAxis->coordToPixel(seconds), yAxis->coordToPixel(value));
            if (!std::isnan(drawable(value)) && std::abs(mark.x() - *readout.cursorX) <= spacing::tiny)
                readout.rows.push_back({lineColor(seriesOf_.at(line->key)), nameOf(*line),
                                        (open ? Legend::tr("%1 so far") : "%1")
                                            .arg(withUnit(readingText(value), view().style.unit)),
                                        mark});
        }
        std::ranges::sort(readout.rows, {}, [](const Readout::Row& row) { return row.mark->y(); });
        return readout;
    }

    std::string pickAt(QPoint pointer) const override {
        std::string condition;
        double least = std::numeric_limits<double>::infinity();
        for (const Line& line : series().lines) {
            const auto reading = nearestReading(line, xAxis->pixelToCoord(pointer.x()));
            if (!reading || std::isnan(drawable(reading->value)) || !axisRect()->rect().contains(pointer))
                continue;
            const QPointF mark(xAxis->coordToPixel(reading->seconds), yAxis->coordToPixel(reading->value));
            if (const double distance = QLineF(mark, pointer).length(); distance < least) {
                least = distance;
                condition = pointCondition(view(), line, reading->seconds);
            }
        }
        return condition;
    }

    std::string pickWithin(const QCPRange& across, const QCPRange& /*up*/) const override {
        return series().spectrum ? "" : timesCondition(view(), across.lower, across.upper);
    }

    std::optional<double> recentSpan_;
    bool counts_;
    Ticker dates_;
    Ticker elapsed_;
    Ticker numbers_;
    Ticker hertz_ = numberTicker();
    QCPCurve* marks_;
    std::optional<QCPRange> inSight_;
    std::map<std::string, size_t> seriesOf_;
    std::vector<QCPCurve*> openParts_; ///< One for each graph.
};

} // namespace

ViewBody timeSeriesBody(Legend* legend) {
    return (new LinePlot(legend, {}))->body();
}

ViewBody countSeriesBody(Legend* legend) {
    return (new LinePlot(legend, {}, true))->body();
}

ViewBody recentSeriesBody(Legend* legend, double spanSeconds) {
    return (new LinePlot(legend, spanSeconds))->body();
}

} // namespace millrace
