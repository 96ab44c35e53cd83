#include "ui/learn/time/timeline_view.h"

#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/theme/large_type.h"

#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

#include <map>
#include <set>

namespace millrace {
namespace {

using Phase = Interval::Phase;
using TimedBy = Interval::TimedBy;

constexpr int nameWidth = 74;
constexpr int figureWidth = 104;
constexpr int shownBatches = 6;
constexpr double leastBar = 2;
constexpr double leastSpan = 200;
constexpr double mostSpan = 10e6;

QString microsText(double micros) {
    return micros < 999.5     ? TimelineView::tr("%1 µs").arg(qRound(micros))
           : micros < 999'500 ? TimelineView::tr("%1 ms").arg(micros / 1e3, 0, 'g', 3)
                              : TimelineView::tr("%1 s").arg(micros / 1e6, 0, 'g', 3);
}

/// Stages add up for each batch. Anything else is taken as it comes.
QString figureOf(std::span<const Interval> intervals, Phase phase) {
    double micros = 0;
    int64_t timed = 0;
    int64_t untimed = 0;
    std::set<int64_t> batches;
    for (const Interval& interval : intervals) {
        if (interval.phase != phase || (phase == Phase::Stages && interval.batch == 0))
            continue;
        ++(interval.timedBy == TimedBy::Nothing ? untimed : timed);
        micros += static_cast<double>(interval.ended - interval.began);
        batches.insert(interval.batch);
    }
    if (untimed > 0)
        return timed > 0 ? TimelineView::tr("partly timed") : TimelineView::tr("%1, not timed").arg(untimed);
    return timed == 0 ? TimelineView::tr("none")
                      : microsText(micros /
                                   static_cast<double>(phase == Phase::Stages ? std::ssize(batches) : timed));
}

QString toolTipOf(const Interval& interval, const QString& lane) {
    const bool copy = interval.phase == Phase::CopyIn || interval.phase == Phase::CopyOut;
    const auto amount = static_cast<double>(interval.amount);
    QStringList parts{interval.stage.empty() ? lane : lane + ' ' + QString::fromStdString(interval.stage)};
    if (interval.amount > 0)
        parts << (copy ? bytesText(amount) : TimelineView::tr("%1 rows").arg(countText(amount)));
    const QString length = microsText(static_cast<double>(interval.ended - interval.began));
    parts << (interval.timedBy == TimedBy::Nothing      ? TimelineView::tr("simulated, so it has no time")
              : interval.timedBy == TimedBy::CudaEvents ? TimelineView::tr("%1 by CUDA events").arg(length)
              : interval.phase == Phase::Simulator
                  ? TimelineView::tr("%1 of the CPU's time, which says nothing of a GPU's").arg(length)
              : interval.phase == Phase::Fetch
                  ? TimelineView::tr("%1, with any wait for messages").arg(length)
                  : length);
    return parts.join(" · ");
}

} // namespace

TimelineView::TimelineView(ElidedLabel* caption) : caption_(caption) {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline"));
}

void TimelineView::showIntervals(std::vector<Interval> intervals, const DeviceInfo& device) {
    zoomed_ = zoomed_ && !intervals.empty();
    intervals_ = std::move(intervals);
    int64_t latest = 0;
    int64_t earliest = 0;
    int batches = 0;
    for (auto at = intervals_.rbegin(); at != intervals_.rend(); ++at) {
        latest = at->phase != Phase::Drawing ? std::max(latest, at->ended) : latest;
        earliest = at->phase == Phase::Decode && ++batches <= shownBatches ? at->began : earliest;
    }
    // It changes only when it is far off, so that a live picture keeps its scale.
    if (const auto wanted = static_cast<double>(latest - earliest);
        !zoomed_ && batches > 0 && (wanted > 3 * span_ || wanted < span_ / 3))
        span_ = std::clamp(std::exp2(std::ceil(std::log2(wanted / 1e3))) * 1e3, leastSpan, mostSpan);
    end_ = static_cast<double>(latest) + span_ / 50;
    lanes_.clear();
    for (const auto& [phase, name] : {std::pair(Phase::Fetch, tr("Fetch")),
                                      {Phase::Decode, tr("Decode")},
                                      {Phase::CopyIn, tr("Copy in")},
                                      {Phase::Stages, device.kind == "cpu" ? tr("Stages") : tr("Kernels")},
                                      {Phase::CopyOut, tr("Copy out")},
                                      {Phase::Simulator, tr("Simulator")},
                                      {Phase::Drawing, tr("Drawing")}}) {
        const bool used = std::ranges::count(intervals_, phase, &Interval::phase) > 0;
        if (latest > 0 && (used || phase != Phase::Simulator))
            lanes_.push_back({phase, name,
                              device.kind == "cpu" && (phase == Phase::CopyIn || phase == Phase::CopyOut)
                                  ? tr("not needed")
                                  : figureOf(intervals_, phase)});
    }
    describe();
}

void TimelineView::describe() {
    caption_->setText(lanes_.empty() ? QString() : tr("%1 across · scroll to zoom").arg(microsText(span_)));
    QStringList figures;
    for (const Lane& lane : lanes_)
        figures << lane.name + ": " + lane.figure;
    setAccessibleDescription(figures.join(", "));
    update();
}

QRectF TimelineView::laneArea(size_t lane) const {
    const double pitch =
        std::min<double>(2 * spacing::row, (height() - spacing::tiny) / static_cast<double>(lanes_.size()));
    const int left = spacing::medium + typeSize(nameWidth);
    return {double(left), pitch * static_cast<double>(lane), double(width() - left - typeSize(figureWidth)),
            pitch - 2};
}

QRectF TimelineView::placeOf(const Interval& interval) const {
    const auto lane = std::ranges::find(lanes_, interval.phase, &Lane::phase);
    if (lane == lanes_.end() || static_cast<double>(interval.ended) < end_ - span_)
        return {};
    const QRectF area = laneArea(lane - lanes_.begin());
    const auto across = [&](int64_t time) {
        return area.right() - (end_ - static_cast<double>(time)) / span_ * area.width();
    };
    const double left = across(interval.began);
    return QRectF(left, area.top(), std::max(leastBar, across(interval.ended) - left), area.height()) & area;
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = Theme::colors();
    QPainter painter(this);
    painter.setFont(Theme::font(lanes_.empty() ? TextStyle::Body : TextStyle::Small));
    painter.setPen(colors.muted);
    if (lanes_.empty())
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         tr("Press Run to see where each batch's time goes."));
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
        const QRectF area = laneArea(lane);
        const QRectF row(spacing::medium, area.top(), width() - 2 * spacing::medium, area.height());
        painter.fillRect(area, withAlpha(colors.hover, 0.6F));
        painter.drawText(row, Qt::AlignVCenter | Qt::TextDontClip, lanes_[lane].name);
        painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip, lanes_[lane].figure);
    }
    // One colour follows a batch from lane to lane.
    std::map<int64_t, size_t> turns;
    for (const Interval& interval : intervals_) {
        const size_t turn =
            interval.batch != 0 ? turns.try_emplace(interval.batch, turns.size()).first->second : 0;
        const QRectF place = placeOf(interval);
        if (place.isEmpty())
            continue;
        const QColor color = interval.batch != 0 ? colors.series(turn % 4) : colors.muted;
        if (interval.timedBy == TimedBy::Nothing)
            painter.fillRect(QRectF(place.left(), place.center().y() - 2, 2, 4), color);
        else
            painter.fillRect(place, interval.phase == Phase::Simulator ? QBrush(color, Qt::Dense4Pattern)
                                                                       : QBrush(color));
        if (interval.phase == Phase::Stages && place.width() > 2 * spacing::large) {
            painter.setPen(colors.onAccent);
            painter.drawText(place, Qt::AlignCenter,
                             painter.fontMetrics().elidedText(QString::fromStdString(interval.stage),
                                                              Qt::ElideRight, int(place.width())));
            painter.fillRect(QRectF(place.left(), place.top(), 1, place.height()), colors.panel);
        }
    }
}

bool TimelineView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text = tr("A colour for each batch. On the right is each lane's mean.");
    for (const Interval& interval : intervals_)
        if (const QRectF place = placeOf(interval);
            !place.isEmpty() && place.adjusted(-2, 0, 2, 0).contains(help->pos()))
            text = toolTipOf(interval, std::ranges::find(lanes_, interval.phase, &Lane::phase)->name);
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (lanes_.empty())
        return;
    const QRectF area = laneArea(0);
    const double behind = std::clamp((area.right() - event->position().x()) / area.width(), 0.0, 1.0);
    const double span =
        std::clamp(span_ * std::pow(0.5, event->angleDelta().y() / 120.0), leastSpan, mostSpan);
    end_ += behind * (span - std::exchange(span_, span));
    zoomed_ = true;
    describe();
}

} // namespace millrace
