#include "ui/panels/chooser.h"

#include "ui/theme/large_type.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QKeyEvent>
#include <QStylePainter>
#include <QStyledItemDelegate>

namespace millrace {
namespace {

constexpr int narrowest = 130;

} // namespace

Chooser::Chooser(const QString& name, const QString& accessibleName, int width) : width_(width) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setFocusPolicy(Qt::TabFocus);
    setMaxVisibleItems(16);
    view()->setIconSize({spacing::icon, spacing::icon});
    // The usual delegate takes no notice of the style sheet.
    setItemDelegate(new QStyledItemDelegate(this));
}

void Chooser::setHint(const QString& hint) {
    if (std::exchange(hint_, hint) != hint)
        update();
}

QSize Chooser::sizeHint() const {
    return {std::max(width_, typeSize(std::min(width_, narrowest))), QComboBox::sizeHint().height()};
}

QSize Chooser::minimumSizeHint() const {
    return {typeSize(std::min(width_, narrowest)), sizeHint().height()};
}

void Chooser::showPopup() {
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + spacing::large);
    QComboBox::showPopup();
}

void Chooser::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    const QRect field =
        style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    const int room = field.width() - (option.currentIcon.isNull() ? 0 : spacing::icon) - spacing::tiny;
    option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideRight, room);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);

    const int left = room - fontMetrics().horizontalAdvance(option.currentText) - spacing::tiny;
    painter.setFont(Theme::font(TextStyle::Small));
    painter.setPen(Theme::colors().muted);
    if (painter.fontMetrics().horizontalAdvance(hint_) <= left)
        painter.drawText(field, Qt::AlignRight | Qt::AlignVCenter, hint_);
}

void Chooser::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down || event->key() == Qt::Key_Space)
        showPopup();
    else
        event->ignore();
}

void Chooser::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

} // namespace millrace
