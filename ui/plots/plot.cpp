// How a plot is drawn. What the pointer does to it is in plot_input.cpp.
#include "ui/plots/plot.h"

#include "ui/plots/legend.h"
#include "ui/plots/time_link.h"
#include "ui/theme/large_type.h"

#include <QPicture>

#include <set>

namespace millrace {
namespace {

/// It has a buffer of its own, so that following the pointer never redraws the data.
constexpr auto overlayLayer = "overlay";

} // namespace

/// What the plot paints for itself on one layer.
class Plot::Painted : public QCPLayerable {
public:
    using Paint = void (Plot::*)(QPainter&) const;

    Painted(Plot* plot, const char* layer, Paint paint)
        : QCPLayerable(plot, layer), plot_(plot), paint_(paint) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    void draw(QCPPainter* painter) override { (plot_->*paint_)(*painter); }

private:
    Plot* plot_;
    Paint paint_;
};

Plot::Plot(Legend* caption, Reach reach) : caption_(caption), reach_(reach) {
    setFocusPolicy(Qt::NoFocus);
    // The tile has the menu, and the plain wheel scrolls the tiles.
    setAttribute(Qt::WA_NoMousePropagation, false);
    // Without phImmediateRefresh, which would paint inside a replot, where paintEvent() cannot start another.
    setPlottingHints(QCP::phFastPolylines | QCP::phCacheLabels);
    setAutoAddPlottableToLegend(false);
    axisRect()->setMinimumMargins({spacing::medium, spacing::small, spacing::large, spacing::tiny});
    for (QCPAxis* axis : axisRect()->axes()) {
        axis->setBasePen(Qt::NoPen);
        axis->setTickPen(QPen(Qt::transparent)); // With no pen, a saved picture gets black dots.
        axis->setSubTicks(false);
        axis->setTickLength(0);
        axis->setTickLabelPadding(spacing::small - 2);
        axis->setPadding(axis->orientation() == Qt::Vertical ? spacing::medium : spacing::tiny + 2);
        axis->setNumberFormat("g");
        axis->setTicker(numberTicker());
        axis->grid()->setVisible(axis == yAxis);
    }
    new Painted(this, "axes", &Plot::paintMarks);
    new Painted(this, overlayLayer, &Plot::paintOverlay);
    applyTheme();
    connect(&Theme::instance(), &Theme::changed, this, [this] { applyTheme(); });
}

ViewBody Plot::body() {
    return {this,
            [this](std::shared_ptr<const ViewData> view) {
                view_ = std::move(view);
                invalidate();
            },
            [this](ViewHooks hooks) { attach(std::move(hooks)); }, this};
}

void Plot::attach(ViewHooks hooks) {
    hooks_ = std::move(hooks);
    if (hooks_.time == nullptr)
        return;
    connect(hooks_.time, &TimeLink::rangeChanged, this, [this] {
        invalidate();
        hooks_.zoomChanged();
    });
    connect(hooks_.time, &TimeLink::marksChanged, this, [this] { invalidate(); });
    connect(hooks_.time, &TimeLink::cursorChanged, this, [this] {
        if (timeLink() != nullptr && !pointer_)
            redrawOverlay();
    });
}

void Plot::setScale(QCPAxis* axis, bool log, const Ticker& linear) {
    const int ticks = axis->ticker()->tickCount();
    axis->setScaleType(log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(log ? logTicker() : linear);
    axis->ticker()->setTickCount(ticks);
}

void Plot::setSpan(QCPAxis* axis, double low, double high, double padding) {
    if (axis->scaleType() == QCPAxis::stLogarithmic) {
        low = std::clamp(low, 1e-100, 1e100);
        high = std::clamp(high, low, 1e100);
        const double factor = high > low ? std::pow(high / low, padding) : 2;
        return axis->setRange(low / factor, high * factor);
    }
    // QCustomPlot silently keeps the old range if it is given one that it cannot draw.
    constexpr double largest = 1e240;
    low = std::clamp(low, -largest, largest);
    high = std::clamp(high, -largest, largest);
    const bool flat = high - low <= std::max(std::abs(high) * 1e-13, 1 / largest);
    const double margin = flat ? std::max(1.0, std::abs(high) * 1e-9) : (high - low) * padding;
    axis->setRange(low - margin, high + margin);
}

void Plot::applyTheme() {
    const Colors& colors = Theme::colors();
    setBackground(colors.panel);
    for (QCPAxis* axis : axisRect()->axes()) {
        axis->setTickLabelFont(Theme::font(TextStyle::Small));
        axis->setTickLabelColor(colors.muted);
        axis->grid()->setPen(QPen(colors.grid, 0));
        axis->grid()->setZeroLinePen(QPen(colors.border, 0));
    }
    invalidate();
}

// The work is left to paintEvent(), which Qt skips for a plot that is hidden, minimised or scrolled away.
void Plot::invalidate() {
    stale_ = true;
    update();
}

void Plot::bringUpToDate() {
    if (!std::exchange(stale_, false))
        return;
    xAxis->ticker()->setTickCount(std::max(2, width() / typeSize(130)));
    yAxis->ticker()->setTickCount(std::max(2, height() / typeSize(50)));
    if (view_)
        arrange();
    if (const auto range = zoomedAcross())
        xAxis->setRange(*range);
    if (zoomedUp_)
        yAxis->setRange(*zoomedUp_);
    // replot() asks for another paint, which the one under way or to come makes needless.
    setAttribute(Qt::WA_UpdatesDisabled, true);
    replot(rpQueuedRefresh);
    setAttribute(Qt::WA_UpdatesDisabled, false);
}

void Plot::paintEvent(QPaintEvent* event) {
    if (!qFuzzyCompare(bufferDevicePixelRatio(), devicePixelRatioF())) {
        setBufferDevicePixelRatio(devicePixelRatioF());
        stale_ = true;
    }
    bringUpToDate();
    QCustomPlot::paintEvent(event);
}

void Plot::print(QPicture& picture) {
    bringUpToDate();
    QCPPainter painter(&picture);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
    layer(overlayLayer)->setVisible(false);
    toPainter(&painter, width(), height());
    layer(overlayLayer)->setVisible(true);
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
    setViewport(rect());
    invalidate();
}

void Plot::redrawOverlay() {
    // A stale plot's plottables belong to an older view, and it is about to be drawn whole.
    if (!stale_)
        layer(overlayLayer)->replot();
}

void Plot::paintMarks(QPainter& painter) const {
    if (timeLink() == nullptr)
        return;
    const QRect area = axisRect()->rect();
    std::set<int> places;
    for (const TimeLink::Mark& mark : timeLink()->marks())
        if (xAxis->range().contains(mark.seconds))
            places.insert(qRound(xAxis->coordToPixel(mark.seconds)));
    const QColor color = Theme::colors().error;
    painter.setBrush(color);
    for (const int place : places) {
        painter.setRenderHint(QPainter::Antialiasing, false);
        painter.setPen(QPen(withAlpha(color, 0.55F), 1, Qt::DashLine));
        painter.drawLine(place, area.top(), place, area.bottom());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        const QPointF tip(place + 0.5, area.top() + 1);
        painter.drawPolygon(
            QPolygonF({tip, tip + QPointF(-spacing::tiny, -6), tip + QPointF(spacing::tiny, -6)}));
    }
}

QString Plot::markTextAt(QPoint pointer) const {
    if (timeLink() != nullptr)
        for (const TimeLink::Mark& mark : timeLink()->marks())
            if (std::abs(xAxis->coordToPixel(mark.seconds) - pointer.x()) <= spacing::tiny)
                return mark.text;
    return {};
}

void Plot::paintOverlay(QPainter& painter) const {
    const QRect area = axisRect()->rect();
    const std::optional<double> time = timeLink() != nullptr ? timeLink()->cursor() : std::nullopt;
    if (!view_)
        return;
    if (const auto band = brushed()) {
        painter.fillRect(*band & area, withAlpha(Theme::colors().accent, 0.22F));
    } else if (auto readout = pointer_ ? readoutAt(*pointer_) : std::nullopt) {
        if (hooks_.pick)
            readout->hint = canZoom() ? Legend::tr("Click or drag for the messages")
                                      : Legend::tr("Click for the messages");
        if (const QString alert = markTextAt(*pointer_); !alert.isEmpty())
            readout->hint = alert;
        paintReadout(painter, *readout, *pointer_, area, rect());
    } else if (time && xAxis->range().contains(*time)) {
        painter.setPen(Theme::colors().muted);
        painter.drawLine(
            QLineF(xAxis->coordToPixel(*time), area.top(), xAxis->coordToPixel(*time), area.bottom()));
    }
}

} // namespace millrace
