#include "tests/ui/screens/audit.h"

#include <QtWidgets>

namespace millrace::test {
namespace {

/// QObject::isSignalConnected() is protected.
struct Connections : QObject {
    template <class Signal>
    static bool has(const QObject* object, Signal signal) {
        return (object->*&Connections::isSignalConnected)(QMetaMethod::fromSignal(signal));
    }
};

QString describe(const QWidget* widget) {
    const QWidget* named = widget;
    while (named->objectName().isEmpty() && named->parentWidget() != nullptr)
        named = named->parentWidget();
    return QString("%1 \"%2\" in %3")
        .arg(widget->metaObject()->className(),
             (widget->accessibleName() + widget->property("text").toString()).left(40), named->objectName());
}

bool takesTab(const QWidget* widget) {
    return widget->isVisible() && widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus) != 0 &&
           widget->focusProxy() == nullptr;
}

bool hasName(QWidget* widget) {
    const QAccessibleInterface* face = QAccessible::queryAccessibleInterface(widget);
    return !widget->accessibleName().isEmpty() ||
           (qobject_cast<QComboBox*>(widget) == nullptr && face != nullptr &&
            !face->text(QAccessible::Name).isEmpty());
}

bool isClipped(const QWidget* widget) {
    if (const auto* label = qobject_cast<const QLabel*>(widget); label != nullptr && !label->text().isEmpty())
        return label->wordWrap() ? label->heightForWidth(label->width()) > label->height()
                                 : label->sizeHint().width() > label->width();
    const auto* button = qobject_cast<const QAbstractButton*>(widget);
    return button != nullptr && !button->text().isEmpty() && !button->inherits("QToolButton") &&
           button->sizeHint().width() > button->width();
}

bool isDead(const QAbstractButton* button) {
    const auto* tool = qobject_cast<const QToolButton*>(button);
    const auto* push = qobject_cast<const QPushButton*>(button);
    return !button->isCheckable() &&
           (tool == nullptr || (tool->menu() == nullptr && tool->defaultAction() == nullptr)) &&
           (push == nullptr || push->menu() == nullptr) &&
           !Connections::has(button, &QAbstractButton::clicked);
}

/// Of the two panels, side by side or one above the other, in which these part ways.
bool goesBack(const QWidget* from, const QWidget* to) {
    while (from->parentWidget() != nullptr && !from->parentWidget()->isAncestorOf(to))
        from = from->parentWidget();
    while (to->parentWidget() != nullptr && to->parentWidget() != from->parentWidget())
        to = to->parentWidget();
    const QRect a = from->geometry();
    const QRect b = to->geometry();
    return (b.bottom() < a.top() && b.left() < a.right()) || (b.right() < a.left() && b.top() < a.bottom());
}

/// Each layout asks the one around it in turn. No timer runs meanwhile, so no text changes.
void settleLayouts() {
    for (int depth = 0; depth < 20; ++depth)
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

QStringList auditTabOrder(QWidget* window) {
    // A window may settle its order only once Tab is pressed.
    QKeyEvent tab(QEvent::KeyPress, Qt::Key_Tab, {});
    QApplication::sendEvent(window, &tab);
    std::vector<QWidget*> chain;
    for (QWidget* widget = window->nextInFocusChain(); widget != window; widget = widget->nextInFocusChain())
        if (takesTab(widget) && widget->window() == window)
            chain.push_back(widget);
    QStringList steps;
    for (size_t index = 0; index < chain.size(); ++index)
        if (const QWidget* next = chain[(index + 1) % chain.size()]; goesBack(chain[index], next))
            steps << "Tab goes back from " + describe(chain[index]) + " to " + describe(next);
    // One step leads from the end to the start.
    return steps.size() > 1 ? steps : QStringList();
}

} // namespace

QStringList audit(QWidget* window) {
    settleLayouts();
    QStringList faults = auditTabOrder(window);
    settleLayouts();
    for (QWidget* widget : window->findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->window() != window)
            continue;
        const auto* button = qobject_cast<QAbstractButton*>(widget);
        // Qt's own: the cross that clears a field, and the arrows of a tab bar.
        const bool isQts = qobject_cast<QLineEdit*>(widget->parent()) != nullptr ||
                           widget->objectName().startsWith("Scroll");
        if (takesTab(widget) && !hasName(widget) && !isQts)
            faults << "No name: " + describe(widget);
        if (button != nullptr && button->text().isEmpty() && button->toolTip().isEmpty() && !isQts)
            faults << "No tool tip: " + describe(widget);
        if (button != nullptr && isDead(button))
            faults << "Dead: " + describe(widget);
        if (isClipped(widget))
            faults << "Clipped: " + describe(widget);
    }
    return faults;
}

} // namespace millrace::test
