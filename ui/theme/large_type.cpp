#include "ui/theme/large_type.h"

#include <QApplication>
#include <QHeaderView>
#include <QTableView>

namespace millrace {
namespace {

constexpr auto property = "largeType";
constexpr double scale = 1.4;

QFont resized(QFont font, bool larger) {
    font.setPixelSize(qRound(font.pixelSize() * (larger ? scale : 1 / scale)));
    return font;
}

/// A table that was made in large type keeps its rows.
void resizeRows(QHeaderView& rows, bool larger) {
    constexpr auto usual = "usualRowHeight";
    if (larger)
        rows.setProperty(usual, rows.defaultSectionSize());
    if (rows.property(usual).isValid())
        rows.setDefaultSectionSize(typeSize(rows.property(usual).toInt()));
}

} // namespace

bool isLargeType() {
    return qApp != nullptr && qApp->property(property).toBool();
}

void setLargeType(bool large) {
    if (large == isLargeType())
        return;
    std::vector<std::pair<QWidget*, QFont>> own;
    for (QWidget* widget : QApplication::allWidgets())
        if (widget->testAttribute(Qt::WA_SetFont) && widget->font().pixelSize() > 0)
            own.emplace_back(widget, widget->font());
    qApp->setProperty(property, large);
    QApplication::setFont(Theme::font(TextStyle::Body));
    // Widgets that a style sheet has styled take no new font until it is set again.
    qApp->setStyleSheet(qApp->styleSheet());
    for (const auto& [widget, font] : own) {
        widget->setFont(resized(font, large));
        // Qt's style sheets put a widget's first font back whenever they style it anew, as for another theme.
        widget->setProperty("_q_styleSheetWidgetFont", QVariant());
    }
    for (QWidget* widget : QApplication::allWidgets())
        if (auto* table = qobject_cast<QTableView*>(widget))
            resizeRows(*table->verticalHeader(), large);
    Q_EMIT Theme::instance().changed();
}

int typeSize(int usual) {
    return isLargeType() ? qRound(usual * scale) : usual;
}

QFont usualFont(TextStyle style) {
    return isLargeType() ? resized(Theme::font(style), false) : Theme::font(style);
}

} // namespace millrace
