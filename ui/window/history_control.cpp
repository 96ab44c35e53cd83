#include "ui/window/history_control.h"

#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/theme/icons.h"
#include "ui/window/workbench.h"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QMenu>
#include <QMouseEvent>
#include <QSlider>
#include <QStyle>
#include <QToolButton>

namespace millrace {
namespace {

constexpr int sliderSteps = 1000;
constexpr int knobWidth = 14;
/// A snapshot may be older than the last move for this long.
constexpr int settlingMillis = 300;

/// Goes to where it is pressed, as a player's does.
class SeekSlider : public QSlider {
public:
    SeekSlider() : QSlider(Qt::Horizontal) {}

protected:
    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() != Qt::LeftButton)
            return;
        setSliderDown(true);
        mouseMoveEvent(event);
    }
    void mouseMoveEvent(QMouseEvent* event) override {
        if (isSliderDown())
            setSliderPosition(QStyle::sliderValueFromPosition(0, maximum(), event->pos().x() - knobWidth / 2,
                                                              width() - knobWidth));
    }
    void mouseReleaseEvent(QMouseEvent* /*event*/) override { setSliderDown(false); }
};

} // namespace

HistoryControl::HistoryControl(Workbench* workbench)
    : workbench_(workbench), slider_(new SeekSlider), text_(new ElidedLabel(TextStyle::Body)),
      sizes_(new QMenu(tr("&History size"), this)) {
    slider_->setObjectName("historySlider");
    slider_->setAccessibleName(tr("Place in history"));
    slider_->setToolTip(tr("Drag to see the views as they were. The right end is now."));
    slider_->setFocusPolicy(Qt::StrongFocus);
    slider_->setRange(0, sliderSteps);
    slider_->setSingleStep(sliderSteps / 100);
    slider_->setPageStep(sliderSteps / 10);
    slider_->setMinimumWidth(spacing::large * 3);
    slider_->setMaximumWidth(500);
    text_->setObjectName("historyText");
    text_->setFixedWidth(176);

    auto* size = new QToolButton;
    size->setObjectName("historySize");
    size->setIcon(icon("more"));
    size->setToolTip(tr("How much history to keep"));
    size->setAccessibleName(size->toolTip());
    size->setPopupMode(QToolButton::InstantPopup);
    size->setMenu(sizes_);
    fillSizes();

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(spacing::small);
    row->addWidget(slider_, 1);
    row->addWidget(size);
    row->addWidget(text_);
    row->addStretch();
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);

    connect(slider_, &QSlider::actionTriggered, this, &HistoryControl::moveViews);
    connect(workbench, &Workbench::ticked, this, &HistoryControl::showHistory);
    showHistory();
}

void HistoryControl::fillSizes() {
    auto* group = new QActionGroup(this);
    for (const int megabytes : {32, 128, 512, 2'000, 8'000}) {
        const size_t bytes = static_cast<size_t>(megabytes) * 1'000'000;
        QAction* action = sizes_->addAction(bytesText(static_cast<double>(bytes)), this,
                                            [this, bytes] { workbench_->setHistoryLimit(bytes); });
        action->setCheckable(true);
        action->setChecked(workbench_->historyLimit() == bytes);
        group->addAction(action);
    }
}

void HistoryControl::moveViews() {
    sinceMoved_.start();
    const int position = slider_->sliderPosition();
    if (position == sliderSteps)
        workbench_->setPaused(false);
    else
        workbench_->rewindTo(start_ + (end_ - start_) * position / sliderSteps);
}

void HistoryControl::showHistory() {
    const Snapshot& snapshot = *workbench_->results();
    const QString text = describe(snapshot);
    const bool fits = text_->fontMetrics().horizontalAdvance(text) <= text_->width();
    text_->setText(fits ? text : QString(text).remove(tr(" messages")));
    text_->setToolTip(tr("%1 of %2, and %3 of decoded columns. An edit is computed over these messages.")
                          .arg(bytesText(static_cast<double>(snapshot.historyBytes)),
                               bytesText(static_cast<double>(workbench_->historyLimit())),
                               bytesText(static_cast<double>(snapshot.columnBytes))));
    slider_->setEnabled(snapshot.historyMessages > 0);
    if (slider_->isSliderDown() || snapshot.replaying ||
        (sinceMoved_.isValid() && !sinceMoved_.hasExpired(settlingMillis)))
        return;
    start_ = snapshot.historyStart;
    end_ = snapshot.historyEnd;
    const bool behind = end_ > start_ && (snapshot.rewound || snapshot.state == RunState::Paused);
    const int64_t place = std::clamp(snapshot.shownPlace, start_, end_);
    slider_->setValue(behind ? static_cast<int>((place - start_) * sliderSteps / (end_ - start_))
                             : sliderSteps);
}

QString HistoryControl::describe(const Snapshot& snapshot) const {
    const QString held = countText(static_cast<double>(snapshot.historyMessages));
    if (snapshot.historyMessages == 0)
        return tr("empty");
    if (snapshot.rewound || snapshot.state == RunState::Paused)
        return tr("%1 messages back")
            .arg(countText(static_cast<double>(snapshot.historyEnd - snapshot.shownPlace)));
    if (snapshot.replaying)
        return tr("replaying…");
    if (isLive(snapshot.state))
        return tr("last %1 messages · live").arg(held);
    return (snapshot.historyStart > 0 ? tr("last %1 messages") : tr("all %1 messages")).arg(held);
}

} // namespace millrace
