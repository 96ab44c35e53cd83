#pragma once

#include <QStringList>

class QWidget;

namespace millrace::test {

/// A line for each visible control in that window that has no accessible name, has only an icon and no tool
/// tip, cuts its text off, does nothing, or that Tab reaches out of reading order.
QStringList audit(QWidget* window);

} // namespace millrace::test
