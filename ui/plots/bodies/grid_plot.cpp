// Scatter plots, density maps and heat maps.
#include "pipeline/engine/view_rows.h"
#include "pipeline/trace/picks.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/plot.h"
#include "ui/theme/theme.h"

namespace millrace {
namespace {

using Cell = GridData::Cell;

constexpr double pointRadius = 2.2;
/// How far from a point or a cell the pointer still means it.
constexpr double grasp = 12;
/// A lone cell must show, however far the axes reach.
constexpr int leastSide = 2;
/// Times within the first years of 1970 are taken to be counted from something else.
constexpr double longestElapsedSeconds = 1e8;

QRectF pixelsOf(const GridData& grid, const Cell& cell, const QCPAxis& across, const QCPAxis& up) {
    const double side = grid.x.width > 0 ? 1 : 0;
    return {QPointF(across.coordToPixel(placeOf(grid, true, cell.x)),
                    up.coordToPixel(placeOf(grid, false, cell.y + side))),
            QPointF(across.coordToPixel(placeOf(grid, true, cell.x + side)),
                    up.coordToPixel(placeOf(grid, false, cell.y)))};
}

class CellLayer : public QCPLayerable {
public:
    explicit CellLayer(QCustomPlot* plot) : QCPLayerable(plot, "main") {}

    /// It must outlive the next drawing.
    const GridData* grid = nullptr;
    double least = 1;
    double most = 1;

    double weightOf(const Cell& cell) const {
        return grid->levelLabel.empty() ? static_cast<double>(cell.count) : cell.level;
    }
    double shareOf(const Cell& cell) const {
        return most > least ? std::clamp(std::log(weightOf(cell) / least) / std::log(most / least), 0.0, 1.0)
                            : 0.5;
    }
    QColor colorOf(const Cell& cell) const { return Theme::colors().density(shareOf(cell)); }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    QRect clipRect() const override { return mParentPlot->axisRect()->rect(); }

    void draw(QCPPainter* painter) override {
        if (grid != nullptr && grid->x.width > 0)
            drawCells(*painter);
        else if (grid != nullptr)
            drawPoints(*painter);
    }

private:
    void drawPoints(QPainter& painter) const {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(withAlpha(Theme::colors().series(0), 0.65F));
        for (const Cell& cell : grid->cells)
            painter.drawEllipse(pixelsOf(*grid, cell, *mParentPlot->xAxis, *mParentPlot->yAxis).topLeft(),
                                pointRadius, pointRadius);
    }

    /// Into an image, since thousands of rectangles would take a painter too long.
    void drawCells(QPainter& painter) const {
        const QRect area = clipRect();
        QImage image(area.size(), QImage::Format_ARGB32_Premultiplied);
        image.fill(Qt::transparent);
        const auto within = [](double pixel, int size) {
            return qRound(std::clamp<double>(pixel, -leastSide, size));
        };
        constexpr int steps = 256;
        std::array<QRgb, steps + 1> colors{};
        for (int step = 0; step <= steps; ++step)
            colors.at(step) = Theme::colors().density(static_cast<double>(step) / steps).rgb();
        for (const Cell& cell : grid->cells) {
            const QRectF rect =
                pixelsOf(*grid, cell, *mParentPlot->xAxis, *mParentPlot->yAxis).translated(-area.topLeft());
            const int left = within(rect.left(), area.width());
            const int top = within(rect.top(), area.height());
            const QRect filled =
                image.rect() & QRect(left, top,
                                     std::max(leastSide, within(rect.right(), area.width()) - left),
                                     std::max(leastSide, within(rect.bottom(), area.height()) - top));
            const QRgb color = colors.at(qRound(shareOf(cell) * steps));
            for (int row = filled.top(); row <= filled.bottom(); ++row)
                std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(row)) + filled.left(), filled.width(),
                            color);
        }
        painter.drawImage(area.topLeft(), image);
    }
};

class GridPlot : public Plot {
public:
    explicit GridPlot(Legend* caption) : Plot(caption, Reach::Plane), cells_(new CellLayer(this)) {
        setLocale(QLocale::c());
    }

private:
    const GridData& grid() const { return std::get<GridData>(view().content); }
    bool hasCells() const { return grid().x.width > 0; }

    /// Levels are mostly noise, so their scale starts at the median, and what stands out of it gets the
    /// colours.
    void scaleColors() {
        std::vector<double> weights;
        weights.reserve(grid().cells.size());
        for (const Cell& cell : grid().cells)
            weights.push_back(cells_->weightOf(cell));
        cells_->least = cells_->most = 1;
        if (weights.empty())
            return;
        cells_->most = std::ranges::max(weights);
        if (grid().levelLabel.empty())
            return;
        const auto middle = weights.begin() + std::ssize(weights) / 2;
        std::ranges::nth_element(weights, middle);
        cells_->least = std::max(*middle, cells_->most * 1e-6);
    }

    void arrange() override {
        setReach(grid().overTime ? Reach::TimeAndUp : Reach::Plane);
        cells_->grid = &grid();
        scaleColors();
        Extent across;
        Extent up;
        for (const Cell& cell : grid().cells) {
            across.add(cell.x);
            up.add(cell.y);
        }
        const double side = hasCells() ? 1 : 0;
        const double latest = placeOf(grid(), true, across.high + side);
        elapsed_ = std::abs(latest) < longestElapsedSeconds;
        setScale(xAxis, grid().x.log,
                 !grid().overTime ? numberTicker()
                 : elapsed_       ? elapsedTicker(false)
                                  : dateTicker());
        setScale(yAxis, grid().y.log, numberTicker());
        setSpan(xAxis, placeOf(grid(), true, across.low), latest, grid().overTime ? 0 : 0.03);
        setSpan(yAxis, placeOf(grid(), false, up.low), placeOf(grid(), false, up.high + side), 0.04);

        QStringList notes{Legend::tr("↑ %1").arg(labelWithUnit(grid().y.label, view().style.unit))};
        if (!grid().overTime)
            notes << Legend::tr("→ %1").arg(QString::fromStdString(grid().x.label));
        else if (!elapsed_)
            notes << dayAndZoneText(latest);
        caption().setContent({}, notes.join(" · "));
        if (!grid().levelLabel.empty())
            caption().setRamp(QString::number(cells_->least, 'g', 1), QString::number(cells_->most, 'g', 2));
        else
            caption().setRamp("1",
                              hasCells() ? Legend::tr("%1 rows").arg(readingText(cells_->most)) : QString());
    }

    const Cell* cellAt(QPoint pointer) const {
        const Cell* nearest = nullptr;
        double least = grasp;
        for (const Cell& cell : grid().cells) {
            const QRectF rect = pixelsOf(grid(), cell, *xAxis, *yAxis);
            const double distance = std::max({0.0, rect.left() - pointer.x(), pointer.x() - rect.right(),
                                              rect.top() - pointer.y(), pointer.y() - rect.bottom()});
            if (distance < least) {
                least = distance;
                nearest = &cell;
            }
        }
        return axisRect()->rect().contains(pointer) ? nearest : nullptr;
    }

    QString placeText(bool across, double cell) const {
        const double from = placeOf(grid(), across, cell);
        if (across && grid().overTime)
            return elapsed_ ? elapsedText(from) : momentText(from);
        return hasCells() ? Legend::tr("%1 up to %2")
                                .arg(readingText(from), readingText(placeOf(grid(), across, cell + 1)))
                          : readingText(from);
    }

    std::optional<Readout> readoutAt(QPoint pointer) const override {
        const Cell* cell = cellAt(pointer);
        if (cell == nullptr)
            return {};
        const QString across = placeText(true, cell->x);
        const QColor color = hasCells() ? cells_->colorOf(*cell) : Theme::colors().series(0);
        return Readout{
            grid().overTime ? across : QString::fromStdString(grid().x.label) + ' ' + across,
            {{color, QString::fromStdString(grid().y.label),
              withUnit(placeText(false, cell->y), view().style.unit)},
             {color,
              grid().levelLabel.empty() ? Legend::tr("rows") : QString::fromStdString(grid().levelLabel),
              readingText(cells_->weightOf(*cell)), pixelsOf(grid(), *cell, *xAxis, *yAxis).center()}}};
    }

    std::string pickAt(QPoint pointer) const override {
        const Cell* cell = cellAt(pointer);
        return cell != nullptr ? cellsCondition(view(), *cell, *cell) : "";
    }

    /// The least rectangle around all that the brush touches.
    std::string pickWithin(const QCPRange& across, const QCPRange& up) const override {
        const double side = hasCells() ? 1 : 0;
        const auto touches = [&](const QCPRange& range, bool x, double cell) {
            return placeOf(grid(), x, cell) <= range.upper && placeOf(grid(), x, cell + side) >= range.lower;
        };
        Extent xs;
        Extent ys;
        for (const Cell& cell : grid().cells)
            if (touches(across, true, cell.x) && touches(up, false, cell.y)) {
                xs.add(cell.x);
                ys.add(cell.y);
            }
        return xs.empty() ? "" : cellsCondition(view(), {xs.low, ys.low}, {xs.high, ys.high});
    }

    CellLayer* cells_;
    bool elapsed_ = false;
};

} // namespace

ViewBody gridBody(Legend* legend) {
    return (new GridPlot(legend))->body();
}

} // namespace millrace
