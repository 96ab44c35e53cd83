#include "ui/plots/legend.h"

#include "ui/panels/labels.h"
#include "ui/theme/large_type.h"

#include <QPainter>

namespace millrace {
namespace {

constexpr int dotSize = 8;
constexpr int dotSpace = dotSize + 5;
constexpr int widestName = 130;

} // namespace

QColor lineColor(size_t series) {
    const QColor color = Theme::colors().series(series);
    switch (series / Theme::colors().seriesColors.size() % 3) {
    case 1: return color.darker(150);
    case 2: return color.lighter(135);
    default: return color;
    }
}

Legend::Legend() {
    setFont(Theme::font(TextStyle::Small));
    setAccessibleName(tr("Legend"));
}

void Legend::setContent(std::vector<Entry> entries, const QString& note) {
    if (entries == entries_ && note == note_)
        return;
    entries_ = std::move(entries);
    note_ = note;
    QStringList lines;
    for (const Entry& entry : entries_)
        lines << entry.name;
    if (!note.isEmpty())
        lines << note;
    setAccessibleDescription(lines.join(", "));
    setToolTip(plainToolTip(lines.join('\n')));
    update();
}

void Legend::setRamp(const QString& least, const QString& most) {
    if (const std::pair ramp(least, most); std::exchange(ramp_, ramp) != ramp)
        update();
}

void Legend::paintRamp(QPainter& painter, int right) const {
    constexpr int length = 44;
    const QString& label = ramp_.second;
    const int labelWidth = fontMetrics().horizontalAdvance(label);
    const QRectF strip(right - labelWidth - spacing::tiny - length, (height() - dotSize) / 2.0, length,
                       dotSize);
    if (label.isEmpty() || strip.left() < fontMetrics().horizontalAdvance(ramp_.first) + spacing::tiny)
        return;
    QLinearGradient colors(strip.topLeft(), strip.topRight());
    for (const double share : {0.0, 0.3, 0.6, 1.0})
        colors.setColorAt(share, Theme::colors().density(share));
    painter.fillRect(strip, colors);
    painter.drawText(QRectF(0, 0, strip.left() - spacing::tiny, height()), Qt::AlignVCenter | Qt::AlignRight,
                     ramp_.first);
    painter.drawText(QRect(0, 0, right, height()), Qt::AlignVCenter | Qt::AlignRight, label);
}

QSize Legend::sizeHint() const {
    return {widestName, fontMetrics().height()};
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    const QFontMetrics metrics = fontMetrics();
    const QString note = metrics.elidedText(note_, Qt::ElideRight, width());
    const int right = width() - (note.isEmpty() ? 0 : metrics.horizontalAdvance(note) + spacing::medium);
    const auto overflow = [this](qsizetype shown) {
        const qsizetype left = std::ssize(entries_) - shown;
        return left == 0 || entries_.size() == 1 ? QString() : QString("+%1").arg(left);
    };

    QStringList names;
    int used = 0;
    for (const Entry& entry : entries_) {
        const QString name =
            metrics.elidedText(entry.name.simplified(), Qt::ElideRight, typeSize(widestName));
        const int needed = dotSpace + metrics.horizontalAdvance(name) + spacing::medium;
        if (used + needed + metrics.horizontalAdvance(overflow(names.size() + 1)) > right)
            break;
        names << name;
        used += needed;
    }

    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const Colors& colors = Theme::colors();
    int x = right - used - metrics.horizontalAdvance(overflow(names.size()));
    for (int i = 0; i < names.size(); ++i) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(lineColor(entries_[i].series));
        painter.drawEllipse(QRectF(x, (height() - dotSize) / 2.0, dotSize, dotSize));
        painter.setPen(colors.muted);
        painter.drawText(QRect(x + dotSpace, 0, width(), height()), Qt::AlignVCenter, names[i]);
        x += dotSpace + metrics.horizontalAdvance(names[i]) + spacing::medium;
    }
    painter.setPen(colors.muted);
    painter.drawText(QRect(x, 0, width(), height()), Qt::AlignVCenter, overflow(names.size()));
    painter.drawText(rect(), Qt::AlignVCenter | Qt::AlignRight, note);
    paintRamp(painter, right);
}

} // namespace millrace
