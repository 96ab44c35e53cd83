#include "ui/window/notice_bar.h"

#include "ui/panels/labels.h"
#include "ui/window/workbench.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace millrace {

NoticeBar::NoticeBar(const char* name, const char* buttonName, const QString& action)
    : text_(textLabel({})), button_(new QPushButton(action)) {
    setObjectName(name);
    text_->setWordWrap(true);
    text_->setMinimumWidth(1);
    button_->setObjectName(buttonName);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(spacing::medium, spacing::tiny, spacing::small, spacing::tiny);
    row->addWidget(text_, 1);
    row->addWidget(button_);
    hide();
}

NoticeBar* NoticeBar::forCapture(Workbench* workbench) {
    auto* bar = new NoticeBar("captureBar", "leaveCapture", tr("Use the real sources"));
    connect(bar->button_, &QPushButton::clicked, workbench, &Workbench::leaveCapture);
    connect(workbench, &Workbench::captureChanged, bar, [bar, workbench] {
        bar->text_->setText(tr("These are the messages in %1. No source is read, and no sink writes.")
                                .arg(workbench->captureName()));
        bar->setVisible(!workbench->captureName().isEmpty());
    });
    return bar;
}

NoticeBar* NoticeBar::forKernels(Workbench* workbench) {
    auto* bar = new NoticeBar("kernelBar", "allowKernels", tr("Allow its kernels"));
    bar->text_->setText(tr("This pipeline has CUDA code from elsewhere. Select a Kernel stage to read it "
                           "before you let it run."));
    connect(bar->button_, &QPushButton::clicked, workbench, &Workbench::allowKernels);
    connect(workbench, &Workbench::withholdingChanged, bar,
            [bar, workbench] { bar->setVisible(workbench->withholdsKernels()); });
    return bar;
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), withAlpha(Theme::colors().accent, 0.16F));
}

} // namespace millrace
