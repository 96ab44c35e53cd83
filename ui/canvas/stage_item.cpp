#include "ui/canvas/stage_item.h"

#include "ui/document/layout.h"
#include "ui/document/stages.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"
#include "ui/theme/theme.h"

#include <QPainter>
#include <QTextLayout>

namespace millrace {
namespace {

constexpr double inset = 11;
constexpr double innerWidth = nodeWidth - 2 * inset;
constexpr double lineHeight = 15;
constexpr QRectF frame(0, 0, nodeWidth, nodeHeight);
constexpr QRectF headRect(inset, 9, innerWidth, 18);
constexpr QRectF descriptionRect(inset, 32, innerWidth, lineHeight);
constexpr QRectF sparkRect(inset, 55, innerWidth, 21);
constexpr QRectF footRect(inset, 83, innerWidth, lineHeight);
constexpr int mostNoteLines = 4;
constexpr int longestNote = 400;
constexpr double portRadius = 4.5;
constexpr double glowRadius = 11;

template <class T>
void assign(QGraphicsItem& item, T& shown, T value) {
    if (shown == value)
        return;
    shown = std::move(value);
    item.update();
}

double widthOf(const QString& text, TextStyle style) {
    return QFontMetricsF(usualFont(style)).horizontalAdvance(text);
}

void drawLine(QPainter& painter, const QRectF& rect, const QString& text, TextStyle style,
              const QColor& color, Qt::Alignment side = Qt::AlignLeft) {
    painter.setFont(usualFont(style));
    painter.setPen(color);
    painter.drawText(rect, int(side | Qt::AlignVCenter) | Qt::TextSingleLine,
                     QFontMetricsF(painter.font()).elidedText(text, Qt::ElideRight, rect.width()));
}

/// How many characters of `text` fit on a line, ending at a word if one does.
int firstLineLength(const QString& text, double width) {
    QTextLayout layout(text, usualFont(TextStyle::Small));
    layout.beginLayout();
    QTextLine line = layout.createLine();
    line.setLineWidth(width);
    layout.endLayout();
    return line.textLength();
}

QString formatCost(double millis) {
    return millis < 0.01 ? QString("<0.01")
                         : QString::number(millis, 'f',
                                           millis < 1    ? 2
                                           : millis < 10 ? 1
                                                         : 0);
}

} // namespace

void StageItem::showSpec(const StageSpec& spec, bool selected) {
    const StageType* type = findStageType(spec.type);
    const std::string description = type && type->describe ? type->describe(spec) : std::string();
    setPos(spec.position->x, spec.position->y);
    setZValue(selected ? 2 : 1);
    if (face_.note.toStdString() != spec.note)
        prepareGeometryChange();
    assign(*this, face_,
           {type, stageTitle(spec), QString::fromStdString(description).simplified(), inputCount(spec),
            millrace::hasOutput(spec), selected, spec.bypassed, QString::fromStdString(spec.note)});
}

void StageItem::showStatus(const StageStatus& status, bool current) {
    Activity activity{QString::fromStdString(status.ranOn),
                      QString::fromStdString(status.note),
                      status.millisPerBatch > 0 ? formatCost(status.millisPerBatch) : QString(),
                      status.recentRates,
                      current ? status.diagnostics : activity_.diagnostics,
                      status.view ? thumbnailOf(*status.view) : Thumbnail(),
                      qRound(status.load * 100)};
    std::ranges::stable_sort(activity.diagnostics, std::greater(), &Diagnostic::severity);
    assign(*this, activity_, std::move(activity));
}

void StageItem::setSlowest(bool slowest, bool holdsBack) {
    assign(*this, pace_, !slowest ? Pace::Even : holdsBack ? Pace::HoldsBack : Pace::Slowest);
}

void StageItem::setCue(Cue cue) {
    assign(*this, cue_, cue);
    setOpacity(cue == Cue::Refuses ? 0.45 : 1);
}

void StageItem::setHovered(bool hovered) {
    assign(*this, hovered_, hovered);
}

QRectF StageItem::body() const {
    return frame.translated(pos());
}

QRectF StageItem::bodyAndNote() const {
    return (frame | noteRect()).translated(pos());
}

QRectF StageItem::noteRect() const {
    if (face_.note.isEmpty())
        return {};
    const QRectF text =
        QFontMetricsF(usualFont(TextStyle::Small))
            .boundingRect(QRectF(0, 0, innerWidth, 0), Qt::TextWordWrap, face_.note.left(longestNote));
    return {0, nodeHeight + 3, nodeWidth,
            std::min(text.height(), mostNoteLines * lineHeight) + spacing::tiny};
}

QPointF StageItem::inputPoint(int port) const {
    return pos() + QPointF(0, nodeHeight * (port + 1) / (std::max(face_.inputs, 1) + 1));
}

QPointF StageItem::outputPoint() const {
    return pos() + QPointF(nodeWidth, nodeHeight / 2);
}

QColor StageItem::color() const {
    return face_.type ? Theme::colors().category(face_.type->category) : Theme::colors().faint;
}

QString StageItem::details() const {
    QStringList lines{tr("%1 (%2)").arg(face_.title, QString::fromStdString(id_)), face_.description,
                      activity_.note};
    if (!activity_.cost.isEmpty() && !activity_.badge.isEmpty())
        lines << tr("%1 ms a batch on the %2").arg(activity_.cost, activity_.badge);
    if (pace_ != Pace::Even)
        lines << (pace_ == Pace::HoldsBack
                      ? tr("The slowest stage, busy %1% of the time. Reading waits for it.")
                      : tr("The slowest stage, busy %1% of the time"))
                     .arg(activity_.percentBusy);
    if (face_.bypassed)
        lines << tr("Bypassed");
    lines << face_.note;
    for (const Diagnostic& diagnostic : activity_.diagnostics)
        lines << (diagnostic.severity == Diagnostic::Severity::Error ? tr("Error: %1") : tr("Warning: %1"))
                     .arg(QString::fromStdString(diagnostic.message));
    lines.removeAll(QString());
    return lines.join('\n');
}

QRectF StageItem::boundingRect() const {
    return (frame | noteRect()).adjusted(-glowRadius - 1, -lineHeight, glowRadius + 1, 4);
}

QColor StageItem::troubleColor() const {
    const bool error = activity_.diagnostics.front().severity == Diagnostic::Severity::Error;
    return error ? Theme::colors().error : Theme::colors().warning;
}

void StageItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    const Colors& colors = Theme::colors();
    const bool trouble = !activity_.diagnostics.empty();
    const QColor edge = trouble ? withAlpha(troubleColor(), 0.75F) : hovered_ ? colors.faint : colors.border;
    const double inward = face_.selected ? 0 : 0.5;
    painter->setPen(face_.selected ? QPen(colors.accent, 2)
                                   : QPen(edge, 1, face_.bypassed ? Qt::DashLine : Qt::SolidLine));
    painter->setBrush(face_.bypassed ? colors.canvas : colors.raised);
    painter->drawRoundedRect(frame.adjusted(inward, inward, -inward, -inward), radius::card, radius::card);

    paintHead(*painter);
    drawLine(*painter, descriptionRect, face_.description, TextStyle::SmallCode, colors.muted);
    const bool flowing = std::ranges::any_of(activity_.rates, [](float rate) { return rate > 0; });
    if (face_.bypassed) {
        painter->setPen(QPen(colors.faint, 2));
        painter->drawLine(
            QLineF(0, nodeHeight / 2, face_.output ? nodeWidth : nodeWidth / 2, nodeHeight / 2));
    } else if (flowing || !trouble) {
        if (activity_.thumbnail.empty())
            paintSparkline(*painter);
        else
            paintThumbnail(*painter, activity_.thumbnail, sparkRect);
    }
    if (trouble)
        paintTrouble(*painter, !flowing);
    else
        paintFoot(*painter);
    paintPorts(*painter);
    paintNote(*painter);
    paintPace(*painter);
}

void StageItem::paintNote(QPainter& painter) const {
    if (face_.note.isEmpty())
        return;
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(Theme::colors().warning, 0.16F));
    painter.drawRoundedRect(noteRect(), radius::small, radius::small);
    painter.setFont(usualFont(TextStyle::Small));
    painter.setPen(Theme::colors().text);
    painter.drawText(noteRect().adjusted(inset, 2, -inset, -2), Qt::TextWordWrap,
                     face_.note.left(longestNote));
}

/// On the node's top edge.
void StageItem::paintPace(QPainter& painter) const {
    if (pace_ == Pace::Even)
        return;
    const QColor ink = pace_ == Pace::HoldsBack ? Theme::colors().warning : Theme::colors().muted;
    const QRectF tag(inset, -lineHeight / 2 - 1,
                     widthOf(tr("slowest · %1%").arg(100), TextStyle::Small) + spacing::small, lineHeight);
    painter.setPen(QPen(withAlpha(ink, 0.6F), 1));
    painter.setBrush(Theme::colors().canvas);
    painter.drawRoundedRect(tag, lineHeight / 2, lineHeight / 2);
    drawLine(painter, tag, tr("slowest · %1%").arg(activity_.percentBusy), TextStyle::Small, ink,
             Qt::AlignHCenter);
}

void StageItem::paintHead(QPainter& painter) const {
    const Colors& colors = Theme::colors();
    painter.setPen(Qt::NoPen);
    painter.setBrush(color());
    painter.drawRoundedRect(QRectF(inset, headRect.center().y() - 5, 10, 10), radius::small, radius::small);

    QRectF title = headRect.adjusted(17, 0, 0, 0);
    if (!activity_.badge.isEmpty()) {
        const QColor ink = activity_.badge == "GPU"   ? colors.success
                           : activity_.badge == "CPU" ? colors.muted
                                                      : colors.warning;
        QRectF badge = headRect.adjusted(0, 1, 0, -1);
        badge.setLeft(badge.right() - widthOf(activity_.badge, TextStyle::Caption) - 14);
        painter.setBrush(withAlpha(ink, 0.18F));
        painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2);
        drawLine(painter, badge, activity_.badge, TextStyle::Caption, ink, Qt::AlignHCenter);
        title.setRight(badge.left() - spacing::tiny);
    }
    drawLine(painter, title, face_.title, TextStyle::Strong, colors.text);
}

void StageItem::paintSparkline(QPainter& painter) const {
    const std::vector<float>& rates = activity_.rates;
    const float peak = rates.size() < 2 ? 0 : std::ranges::max(rates);
    if (peak <= 0) {
        painter.setPen(QPen(Theme::colors().border, 1, Qt::DashLine));
        painter.drawLine(
            QLineF(sparkRect.left(), sparkRect.center().y(), sparkRect.right(), sparkRect.center().y()));
        return;
    }
    // From zero, so that a steady rate looks steady.
    QPolygonF line;
    for (size_t i = 0; i < rates.size(); ++i)
        line << QPointF(sparkRect.left() + sparkRect.width() * double(i) / double(rates.size() - 1),
                        sparkRect.bottom() - sparkRect.height() * rates[i] / peak);
    QLinearGradient fade(sparkRect.topLeft(), sparkRect.bottomLeft());
    fade.setStops({{0, withAlpha(color(), 0.18F)}, {1, withAlpha(color(), 0)}});
    painter.setPen(Qt::NoPen);
    painter.setBrush(fade);
    painter.drawPolygon(QPolygonF(line) << sparkRect.bottomRight() << sparkRect.bottomLeft());
    painter.setPen(QPen(color(), 1));
    painter.drawPolyline(line);
}

void StageItem::paintFoot(QPainter& painter) const {
    if (activity_.badge.isEmpty() && activity_.note.isEmpty()) {
        drawLine(painter, footRect, face_.bypassed ? tr("bypassed · B puts it back") : tr("not run yet"),
                 TextStyle::Small, Theme::colors().faint);
        return;
    }
    QRectF note = footRect;
    if (!activity_.cost.isEmpty()) {
        const double room = innerWidth - widthOf(activity_.note, TextStyle::Small) - spacing::small;
        QString cost = tr("%1 ms/batch").arg(activity_.cost);
        // Judged by a typical cost, so that the wording does not flicker with the digits.
        if (widthOf(tr("%1 ms/batch").arg("<0.00"), TextStyle::Small) > room)
            cost = tr("%1 ms").arg(activity_.cost);
        drawLine(painter, footRect, cost, TextStyle::Small, Theme::colors().muted, Qt::AlignRight);
        note.setWidth(innerWidth - widthOf(cost, TextStyle::Small) - spacing::tiny);
    }
    drawLine(painter, note, activity_.note, TextStyle::Small, Theme::colors().muted);
}

void StageItem::paintTrouble(QPainter& painter, bool roomy) const {
    const Diagnostic& first = activity_.diagnostics.front();
    QRectF line = footRect.translated(0, roomy ? -2 * lineHeight : 0);
    const bool error = first.severity == Diagnostic::Severity::Error;
    (error ? icon("error", &Colors::error) : icon("warning", &Colors::warning))
        .paint(&painter, QRect(int(line.left()) - 1, int(line.top()) + 1, 13, 13));
    line.setLeft(line.left() + 17);
    QString rest = QString::fromStdString(first.message).simplified();
    for (; line.top() < footRect.top(); line.translate(0, lineHeight)) {
        const int length = firstLineLength(rest, line.width());
        drawLine(painter, line, rest.left(length).trimmed(), TextStyle::Small, troubleColor());
        rest.remove(0, length);
    }
    drawLine(painter, line, rest, TextStyle::Small, troubleColor());
}

void StageItem::paintPorts(QPainter& painter) const {
    const Colors& colors = Theme::colors();
    const auto drawPort = [&](QPointF centre, bool filled, bool lit, bool square = false) {
        const QColor ink = lit ? colors.accent : hovered_ ? colors.text : colors.muted;
        if (lit) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(withAlpha(ink, 0.3F));
            painter.drawEllipse(centre - pos(), glowRadius, glowRadius);
        }
        painter.setPen(QPen(ink, 1.4));
        painter.setBrush(filled ? ink : colors.canvas);
        const QPointF half(portRadius, portRadius);
        const double rounding = square ? 1 : portRadius;
        painter.drawRoundedRect(QRectF(centre - pos() - half, centre - pos() + half), rounding, rounding);
    };
    for (int port = 0; port < face_.inputs; ++port)
        drawPort(inputPoint(port), false, cue_ == Cue::OffersInput,
                 face_.type && port == face_.type->tablePort);
    if (face_.output)
        drawPort(outputPoint(), true, cue_ == Cue::OffersOutput);
}

} // namespace millrace
