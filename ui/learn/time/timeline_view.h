#pragma once

#include "kernels/device.h"
#include "pipeline/timing/timeline.h"

#include <QWidget>

namespace millrace {

class ElidedLabel;

/// A lane for each phase of the latest batches. It stands still while the pointer is on it.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    struct Lane {
        Interval::Phase phase;
        QString name;
        QString figure; ///< Its mean time, or why it has none.
    };

    /// `caption` is told what is shown.
    explicit TimelineView(ElidedLabel* caption);

    void showIntervals(std::vector<Interval> intervals, const DeviceInfo& device);
    bool standsStill() const { return underMouse() && !lanes_.empty(); }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    QRectF laneArea(size_t lane) const;
    /// Null if it is in no lane, or out of sight.
    QRectF placeOf(const Interval& interval) const;
    void describe();

    ElidedLabel* caption_;
    std::vector<Interval> intervals_;
    std::vector<Lane> lanes_;
    double end_ = 0; ///< In microseconds, as is the span.
    double span_ = 250'000;
    bool zoomed_ = false; ///< Otherwise the span follows the pace of the batches.
};

} // namespace millrace
