#pragma once

#include "pipeline/engine/coverage.h"

#include <QDate>
#include <QWidget>

class QPushButton;

namespace millrace {

class ElidedLabel;

/// The foot of a view: which messages it stands for, and an offer to read those that it lacks.
class CoverageLine : public QWidget {
    Q_OBJECT

public:
    CoverageLine();

    void showCoverage(const Coverage& coverage, bool canReadAgain);

Q_SIGNALS:
    void readAgainClicked();

private:
    ElidedLabel* text_;
    QPushButton* readAgain_;
};

/// `Last 1.2 M of 3.1 M messages · 14:02:00 to 14:03:10 UTC`. Days are named unless both are `today`.
QString coverageText(const Coverage& coverage, QDate today);

} // namespace millrace
