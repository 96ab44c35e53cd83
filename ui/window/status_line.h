#pragma once

#include "pipeline/engine/snapshot.h"

#include <QStatusBar>
#include <QTimer>

namespace millrace {

class ElidedLabel;

/// The state of the run and its figures, and for a while the latest notice. Otherwise, what a stage warns of.
class StatusLine : public QStatusBar {
    Q_OBJECT

public:
    StatusLine();

    void showSnapshot(const Snapshot& snapshot);
    void showNotice(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showStanding();

    ElidedLabel* figures_;
    ElidedLabel* notice_;
    QTimer noticeTimer_;
    QString standing_;
    RunState state_ = RunState::Idle;
    int64_t noticeCount_ = 0;
    std::string deviceReason_;
};

} // namespace millrace
