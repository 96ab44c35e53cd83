#pragma once

#include "pipeline/inspect/inspection.h"

#include <QWidget>

namespace millrace {

/// A row of warps for each block, each filled as far as its lanes were active.
class WarpGrid : public QWidget {
    Q_OBJECT

public:
    WarpGrid();

    void showWarps(std::shared_ptr<const Inspection> inspection, int chosen);
    QRectF placeOf(int warp) const;

Q_SIGNALS:
    void warpChosen(int warp);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::shared_ptr<const Inspection> inspection_;
    int chosen_ = 0;
};

/// The 32 lanes of a warp at one step, with a line from each to the sector or the bank that it touches.
class LaneView : public QWidget {
    Q_OBJECT

public:
    LaneView();

    void showStep(const sim::WarpStep& step);

Q_SIGNALS:
    void lanePointedAt(int lane);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QRectF cell(int index, int count, double top) const;
    void paintSectors(QPainter& painter) const;
    void paintBanks(QPainter& painter) const;
    void joinLane(QPainter& painter, int lane, QPointF end) const;

    sim::WarpStep step_;
};

} // namespace millrace
