#include "ui/canvas/wire_item.h"

#include "pipeline/text/text.h"
#include "ui/canvas/stage_item.h"
#include "ui/theme/large_type.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <cmath>

namespace millrace {
namespace {

constexpr double grabWidth = 14;
constexpr QSizeF largestLabel(100, 20);

QRectF centred(QSizeF size, QPointF centre) {
    QRectF rect({}, size);
    rect.moveCenter(centre);
    return rect;
}

} // namespace

QPainterPath wirePath(QPointF output, QPointF input) {
    const double run = input.x() - output.x();
    const QPointF lead(run >= 0 ? std::max(run / 2, 36.0) : std::min(36 - run / 2, 160.0), 0);
    QPainterPath path(output);
    path.cubicTo(output + lead, input - lead, input);
    return path;
}

void WireItem::join(const StageItem& from, const StageItem& to, bool selected) {
    const QPainterPath path = wirePath(from.outputPoint(), to.inputPoint(port_.index));
    from_ = from.id();
    if (path == path_ && selected == selected_ && from.color() == color_)
        return;
    prepareGeometryChange();
    path_ = path;
    middle_ = (from.outputPoint() + to.inputPoint(port_.index)) / 2;
    color_ = from.color();
    selected_ = selected;
}

void WireItem::showStatus(const StageStatus& status, RunState state, bool backedUp) {
    if (std::exchange(backedUp_, backedUp) != backedUp)
        update();
    const bool live = state == RunState::Running || state == RunState::Paused;
    QString label;
    if (live) {
        label = QString::fromStdString(formatCount(status.rowsPerSecond));
        label = (label.contains(' ') ? tr("%1/s") : tr("%1 /s")).arg(label);
    } else if (status.rowsOut > 0) {
        label = status.rowsOut == 1 ? tr("1 row")
                                    : tr("%1 rows").arg(formatCount(double(status.rowsOut)).c_str());
    }
    // Half a pixel more for each power of ten.
    const double width = live ? 1.5 + std::min(std::round(std::log10(1 + status.rowsPerSecond)), 6.0) / 2 : 2;
    if (std::exchange(width_, width) != width)
        update();
    if (std::exchange(label_, label) != label)
        update(centred(largestLabel, middle_));
}

void WireItem::setHovered(bool hovered) {
    if (std::exchange(hovered_, hovered) != hovered)
        update();
}

QRectF WireItem::boundingRect() const {
    return path_.controlPointRect().adjusted(-grabWidth, -grabWidth, grabWidth, grabWidth) |
           centred(largestLabel, middle_);
}

QPainterPath WireItem::shape() const {
    return QPainterPathStroker(QPen(Qt::black, grabWidth)).createStroke(path_);
}

void WireItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    const Colors& colors = Theme::colors();
    if (selected_ || hovered_)
        painter->strokePath(path_, QPen(withAlpha(selected_ ? colors.accent : color_, 0.3F), width_ + 7));
    // Beads, so that it does not go by colour alone.
    if (backedUp_)
        painter->strokePath(path_, QPen(colors.warning, width_ + 3, Qt::DotLine, Qt::RoundCap));
    painter->strokePath(
        path_, QPen(selected_ ? colors.text : withAlpha(backedUp_ ? colors.warning : color_, 0.8F), width_));
}

void WireItem::paintLabel(QPainter* painter) const {
    if (label_.isEmpty())
        return;
    const Colors& colors = Theme::colors();
    painter->setFont(usualFont(TextStyle::Small));
    const double width = std::max(QFontMetricsF(painter->font()).horizontalAdvance(label_) + 14, 48.0);
    const QRectF pill =
        centred({std::min(width, largestLabel.width() - 2), largestLabel.height() - 2}, middle_);
    painter->setPen(selected_ ? colors.accent : backedUp_ ? colors.warning : colors.border);
    painter->setBrush(colors.canvas);
    painter->drawRoundedRect(pill, pill.height() / 2, pill.height() / 2);
    painter->setPen(colors.text);
    painter->drawText(pill, Qt::AlignCenter, label_);
}

} // namespace millrace
