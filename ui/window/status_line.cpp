#include "ui/window/status_line.h"

#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/theme/icons.h"

#include <QPainter>

namespace millrace {
namespace {

constexpr std::chrono::seconds noticeTime{12};

QString stateText(const Snapshot& snapshot) {
    switch (snapshot.state) {
    case RunState::Idle: return snapshot.messages > 0 ? StatusLine::tr("Stopped") : StatusLine::tr("Ready");
    case RunState::Starting: return StatusLine::tr("Starting…");
    case RunState::Running:
        return snapshot.progress
                   ? StatusLine::tr("Running, %1%").arg(static_cast<int>(*snapshot.progress * 100))
                   : StatusLine::tr("Running");
    case RunState::Paused: return StatusLine::tr("Paused, still reading");
    case RunState::Finished: return StatusLine::tr("Finished");
    case RunState::Failed: break;
    }
    return StatusLine::tr("Failed");
}

QColor Colors::* tintOf(RunState state) {
    switch (state) {
    case RunState::Idle: return &Colors::faint;
    case RunState::Starting:
    case RunState::Paused: return &Colors::warning;
    case RunState::Running: return &Colors::success;
    case RunState::Finished: return &Colors::accent;
    case RunState::Failed: break;
    }
    return &Colors::error;
}

/// What a stage of a live run says of itself, and not of a setting.
QString standingWarning(const Snapshot& snapshot) {
    if (snapshot.state == RunState::Running || snapshot.state == RunState::Paused)
        for (const auto& [id, status] : snapshot.stages)
            for (const Diagnostic& warning : status.diagnostics)
                if (warning.severity == Diagnostic::Severity::Warning && warning.param.empty() &&
                    !status.runningOldSettings)
                    return StatusLine::tr("Stage %1: %2")
                        .arg(QString::fromStdString(id), QString::fromStdString(warning.message));
    return {};
}

QString figuresOf(const Snapshot& snapshot) {
    QStringList parts{stateText(snapshot)};
    const bool reading = snapshot.state == RunState::Running || snapshot.state == RunState::Paused;
    if (reading && !snapshot.metrics.empty()) {
        const Metrics& now = snapshot.metrics.back();
        parts << StatusLine::tr("%1 msg/s").arg(countText(now.messagesPerSecond))
              << StatusLine::tr("%1/s").arg(bytesText(now.bytesPerSecond))
              << StatusLine::tr("latency p99 %1 ms").arg(countText(now.latencyP99Millis))
              << StatusLine::tr("lag %1").arg(countText(now.lag));
    } else if (snapshot.messages > 0) {
        parts << StatusLine::tr("%1 messages").arg(countText(snapshot.messages)) << bytesText(snapshot.bytes);
    }
    if (snapshot.finishing)
        parts << StatusLine::tr("the stages are finishing their last step…");
    if (snapshot.missed > 0)
        parts << StatusLine::tr("%1 expired unread").arg(countText(snapshot.missed));
    if (snapshot.deviceMemory > 0)
        parts << StatusLine::tr("device memory %1").arg(bytesText(snapshot.deviceMemory));
    return parts.join("      ");
}

} // namespace

StatusLine::StatusLine()
    : figures_(new ElidedLabel(TextStyle::Small)),
      notice_(new ElidedLabel(TextStyle::Small, &Colors::muted, Qt::AlignRight)) {
    setSizeGripEnabled(false);
    setContentsMargins(spacing::small + spacing::icon, 2, spacing::small, 2);
    figures_->setObjectName("statusFigures");
    figures_->setAccessibleName(tr("State of the run"));
    notice_->setObjectName("statusNotice");
    notice_->setAccessibleName(tr("Latest notice"));
    // Permanent, or a pointer over any menu would clear them.
    for (ElidedLabel* label : {figures_, notice_}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        addPermanentWidget(label, 1);
    }
    noticeTimer_.setSingleShot(true);
    connect(&noticeTimer_, &QTimer::timeout, this, &StatusLine::showStanding);
    showSnapshot({});
}

void StatusLine::showSnapshot(const Snapshot& snapshot) {
    figures_->setText(figuresOf(snapshot));
    const bool otherState = std::exchange(state_, snapshot.state) != snapshot.state;
    if (const QString warning = standingWarning(snapshot);
        std::exchange(standing_, warning) != warning || otherState)
        update();
    if (!noticeTimer_.isActive())
        showStanding();
    if (std::exchange(deviceReason_, snapshot.deviceReason) != snapshot.deviceReason &&
        !deviceReason_.empty()) {
        showNotice(QString::fromStdString(deviceReason_));
        notice_->setColor(&Colors::muted);
    }
    if (std::exchange(noticeCount_, snapshot.noticeCount) != snapshot.noticeCount &&
        !snapshot.notices.empty()) {
        showNotice(QString::fromStdString(snapshot.notices.back()));
        // A run also says when a fault is over, and then no warning stands.
        notice_->setColor(standing_.isEmpty() ? &Colors::text : &Colors::warning);
    }
}

void StatusLine::showNotice(const QString& text) {
    notice_->setText(text);
    notice_->setColor(&Colors::text);
    noticeTimer_.start(noticeTime);
}

void StatusLine::showStanding() {
    notice_->setText(standing_);
    notice_->setColor(&Colors::warning);
}

void StatusLine::paintEvent(QPaintEvent* event) {
    QStatusBar::paintEvent(event);
    QPainter painter(this);
    const int top = figures_->geometry().center().y() - spacing::icon / 2 + 1;
    icon("dot", standing_.isEmpty() ? tintOf(state_) : &Colors::warning)
        .paint(&painter, {spacing::small, top, spacing::icon, spacing::icon});
}

} // namespace millrace
