#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace {

class Workbench;

/// A sentence and a button above the canvas. Hidden while it has nothing to say.
class NoticeBar : public QWidget {
    Q_OBJECT

public:
    /// Shows while a capture stands in for the sources, and offers the way back to them.
    static NoticeBar* forCapture(Workbench* workbench);
    /// Shows while the kernels of an opened file wait to be allowed.
    static NoticeBar* forKernels(Workbench* workbench);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    NoticeBar(const char* name, const char* buttonName, const QString& action);

    QLabel* text_;
    QPushButton* button_;
};

} // namespace millrace
