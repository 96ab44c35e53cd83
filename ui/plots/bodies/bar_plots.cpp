#include "pipeline/trace/picks.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/plot.h"
#include "ui/theme/theme.h"

namespace millrace {
namespace {

QColor barColor() {
    return Theme::colors().series(0);
}

void fill(QCPBars* bars, const QVector<QCPBarsData>& values, double width, double base) {
    bars->setBaseValue(base);
    bars->data()->set(values, true);
    bars->setWidth(width);
    bars->setPen(Qt::NoPen);
    // Opaque, because Qt hands a translucent fill to other threads and waits for them.
    bars->setBrush(barColor());
}

class HistogramPlot : public Plot {
public:
    HistogramPlot(Legend* caption, QString counted)
        : Plot(caption, Reach::Across), counted_(std::move(counted)), counts_(numberTicker(1)),
          overflow_(new QCPBars(xAxis, yAxis)), bars_(new QCPBars(xAxis, yAxis)) {}

private:
    const HistogramData& bins() const { return std::get<HistogramData>(view().content); }
    double edge(double bin) const { return bins().start + bin * bins().width; }
    int size() const { return static_cast<int>(bins().counts.size()); }
    // What is beyond the bins has one more on that side.
    int firstBin() const { return bins().below > 0 ? -1 : 0; }
    int lastBin() const { return bins().above > 0 ? size() : size() - 1; }
    double countIn(int bin) const {
        return static_cast<double>(bin < 0 ? bins().below : bin < size() ? bins().counts[bin] : bins().above);
    }
    int binAt(double x) const {
        return static_cast<int>(
            std::clamp<double>(std::floor((x - bins().start) / bins().width), -2, size() + 1));
    }

    void arrange() override {
        QVector<QCPBarsData> inside;
        QVector<QCPBarsData> beyond;
        double tallest = 1;
        const bool log = view().style.log;
        for (int bin = firstBin(); bin <= lastBin(); ++bin) {
            if (countIn(bin) > 0 || !log)
                (bin < 0 || bin == size() ? beyond : inside).push_back({edge(bin + 0.5), countIn(bin)});
            if (const auto sight = zoomedAcross();
                !sight || (edge(bin + 1) > sight->lower && edge(bin) < sight->upper))
                tallest = std::max(tallest, countIn(bin));
        }
        const double thickness = bins().width * (width() > 5 * size() ? 0.86 : 1);
        const double base = log ? 0.5 : 0;
        fill(bars_, inside, thickness, base);
        fill(overflow_, beyond, thickness, base);
        overflow_->setBrush(Theme::colors().series(1));
        xAxis->ticker()->setTickCount(std::max(2, width() / 75));
        setSpan(xAxis, edge(firstBin()), edge(lastBin() + 1), 0.01);
        setScale(yAxis, log, counts_);
        yAxis->setRange(base, tallest * (log ? 1.4 : 1.06));

        QStringList notes;
        if (bins().below > 0)
            notes << Legend::tr("%1 below").arg(readingText(countIn(-1)));
        if (bins().above > 0)
            notes << Legend::tr("%1 above").arg(readingText(countIn(size())));
        caption().setContent({{labelWithUnit(view().valueLabel, view().style.unit)}}, notes.join(" · "));
    }

    std::optional<Readout> readoutAt(QPoint pointer) const override {
        const int bin = binAt(xAxis->pixelToCoord(pointer.x()));
        if (bin < firstBin() || bin > lastBin())
            return {};
        const QString from = tickText(edge(bin), bins().width);
        const QString to = withUnit(tickText(edge(bin + 1), bins().width), view().style.unit);
        return Readout{bin < 0        ? Legend::tr("below %1").arg(to)
                       : bin < size() ? Legend::tr("%1 up to %2").arg(from, to)
                                      : Legend::tr("%1 and above").arg(withUnit(from, view().style.unit)),
                       {{barColor(), counted_, readingText(countIn(bin))}},
                       xAxis->coordToPixel(edge(bin + 0.5))};
    }

    std::string pickAt(QPoint pointer) const override {
        const double x = xAxis->pixelToCoord(pointer.x());
        return pickWithin({x, x}, {});
    }

    std::string pickWithin(const QCPRange& across, const QCPRange& /*up*/) const override {
        const int first = std::max(firstBin(), binAt(across.lower));
        const int last = std::min(lastBin(), binAt(across.upper));
        return first <= last ? binsCondition(view(), first, last) : "";
    }

    QString counted_;
    Ticker counts_;
    QCPBars* overflow_;
    QCPBars* bars_;
};

/// Bars lie on their side, so that their labels can be read. Those with no room are counted.
class BarPlot : public Plot {
public:
    explicit BarPlot(Legend* caption)
        : Plot(caption, Reach::None), bars_(new QCPBars(yAxis, xAxis)),
          names_(QSharedPointer<QCPAxisTickerText>::create()),
          readings_(QSharedPointer<QCPAxisTickerText>::create()) {
        xAxis->setVisible(false);
        yAxis->grid()->setVisible(false);
        yAxis->setTicker(names_);
        yAxis->setRangeReversed(true);
        yAxis2->setVisible(true);
        yAxis2->setTickLabels(true);
        yAxis2->setTicker(readings_);
        yAxis2->setRangeReversed(true);
    }

private:
    const BarData& ranking() const { return std::get<BarData>(view().content); }

    void arrange() override {
        const QFontMetrics metrics(yAxis->tickLabelFont());
        const int room = std::max(1, (height() - spacing::medium) / (metrics.height() + 1));
        const int shown = std::min(room, static_cast<int>(ranking().values.size()));
        names_->clear();
        readings_->clear();
        QVector<QCPBarsData> values;
        const bool log = view().style.log;
        Extent extent;
        if (!log)
            extent.add(0);
        for (int i = 0; i < shown; ++i) {
            const double value = ranking().values[i];
            values.push_back({static_cast<double>(i), std::isfinite(value) ? value : 0});
            if (!log || values.back().value > 0)
                extent.add(values.back().value);
            const QString name = QString::fromStdString(ranking().labels[i]).simplified();
            names_->addTick(i, metrics.elidedText(name, Qt::ElideRight, width() / 3));
            readings_->addTick(i, readingOf(i));
        }
        const double base = !log ? 0 : extent.empty() ? 1 : extent.low / 2;
        for (QCPBarsData& bar : values)
            bar.value = log ? std::max(bar.value, base) : bar.value;
        fill(bars_, values, 0.68, base);
        setScale(xAxis, log, xAxis->ticker());
        setSpan(xAxis, log ? base : extent.low, extent.empty() ? base : extent.high);
        // A few bars keep a bar's thickness instead of filling the plot.
        const double rows = std::max<double>(shown, room / 2.0);
        yAxis->setRange(-0.5, rows - 0.5);
        yAxis2->setRange(yAxis->range());

        const int64_t hidden = ranking().hiddenBars + std::ssize(ranking().values) - shown;
        QStringList notes;
        if (log) // No axis shows it.
            notes << Legend::tr("log scale");
        if (hidden > 0)
            notes << Legend::tr("%1 more not drawn").arg(hidden);
        caption().setContent({{labelWithUnit(view().valueLabel, view().style.unit)}}, notes.join(" · "));
    }

    QString readingOf(int bar) const {
        const double value = ranking().values[bar];
        const double total = ranking().total.value_or(0);
        return total == 0 ? readingText(value)
                          : QString("%1 · %2%").arg(readingText(value)).arg(100 * value / total, 0, 'f', 1);
    }

    /// -1 if there is none.
    int barAt(QPoint pointer) const {
        const int bar = qRound(yAxis->pixelToCoord(pointer.y()));
        return bar >= 0 && bar < bars_->dataCount() && bar < std::ssize(ranking().values) ? bar : -1;
    }

    std::string pickAt(QPoint pointer) const override {
        return barAt(pointer) < 0 ? "" : barCondition(view(), barAt(pointer));
    }

    std::optional<Readout> readoutAt(QPoint pointer) const override {
        const int bar = barAt(pointer);
        if (bar < 0)
            return {};
        return Readout{QString::fromStdString(ranking().labels[bar]),
                       {{barColor(), QString::fromStdString(view().valueLabel), readingOf(bar)}}};
    }

    QCPBars* bars_;
    QSharedPointer<QCPAxisTickerText> names_;
    QSharedPointer<QCPAxisTickerText> readings_;
};

} // namespace

ViewBody histogramBody(Legend* legend, const QString& counted) {
    return (new HistogramPlot(legend, counted))->body();
}

ViewBody barBody(Legend* legend) {
    return (new BarPlot(legend))->body();
}

} // namespace millrace
