#pragma once

#include "ui/browser/errand.h"

#include <QDialog>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace millrace {

class Workbench;

/// The pipeline as a Flink SQL job, to copy or to save, or why it cannot be one. It deletes itself on
/// closing.
class FlinkDialog : public QDialog {
    Q_OBJECT

public:
    FlinkDialog(Workbench* workbench, QWidget* parent);

private:
    void showFailure(const QString& cause);
    void askToSave();

    Workbench* workbench_;
    QLabel* summary_;
    QPlainTextEdit* text_;
    QPushButton* copy_;
    QPushButton* save_;
    QString sql_;
    Errand errand_;
};

} // namespace millrace
