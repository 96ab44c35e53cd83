#pragma once

#include "ui/browser/errand.h"
#include "ui/pages/page.h"
#include "ui/plots/race_plot.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace millrace {

class Placeholder;
class Workbench;

/// Runs history through each real device at several batch sizes, and plots throughput against latency.
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(Workbench* workbench);

    void poll() override;

private:
    struct Progress;

    void measure();
    void showResults(const std::vector<Contender>& contenders);
    void setMeasuring(bool measuring);

    Workbench* workbench_;
    QPushButton* measure_;
    QProgressBar* bar_;
    QLabel* verdict_;
    RaceBody plot_;
    Placeholder* placeholder_;
    std::shared_ptr<Progress> progress_;
    Errand errand_;
};

} // namespace millrace
