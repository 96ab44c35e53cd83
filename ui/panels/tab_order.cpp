#include "ui/panels/tab_order.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QToolBar>

namespace millrace {
namespace {

void addItems(const QLayout& layout, QWidgetList& widgets) {
    for (int index = 0; index < layout.count(); ++index) {
        QLayoutItem* item = layout.itemAt(index);
        if (item->widget() != nullptr)
            widgets << item->widget();
        else if (item->layout() != nullptr)
            addItems(*item->layout(), widgets);
    }
}

/// A layout knows which columns to finish before the next. The rest go from the top, and then from the left.
QWidgetList partsOf(const QWidget& widget) {
    QWidgetList parts;
    if (qobject_cast<QBoxLayout*>(widget.layout()) != nullptr ||
        qobject_cast<const QToolBar*>(&widget) != nullptr)
        addItems(*widget.layout(), parts);
    QWidgetList rest = widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    rest.removeIf([&](QWidget* child) { return parts.contains(child); });
    std::ranges::stable_sort(rest, {},
                             [](const QWidget* child) { return std::pair(child->y(), child->x()); });
    return parts + rest;
}

void chain(const QWidget& widget, QWidget*& last) {
    for (QWidget* part : partsOf(widget)) {
        if (!part->isVisible() || part->isWindow())
            continue;
        if ((part->focusPolicy() & Qt::TabFocus) != 0 && part->focusProxy() == nullptr)
            if (QWidget* before = std::exchange(last, part))
                QWidget::setTabOrder(before, part);
        chain(*part, last);
    }
}

class TabWatch : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* target, QEvent* event) override {
        if (event->type() != QEvent::KeyPress || !target->isWidgetType())
            return false;
        if (const int key = static_cast<QKeyEvent*>(event)->key();
            key == Qt::Key_Tab || key == Qt::Key_Backtab) {
            QWidget* last = nullptr;
            chain(*static_cast<QWidget*>(target)->window(), last);
        }
        return false;
    }
};

} // namespace

void orderTabsByPlace(QObject* owner) {
    qApp->installEventFilter(new TabWatch(owner));
}

} // namespace millrace
