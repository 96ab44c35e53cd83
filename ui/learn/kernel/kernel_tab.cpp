#include "ui/learn/kernel/kernel_tab.h"

#include "ui/browser/controls.h"
#include "ui/document/document.h"
#include "ui/document/stages.h"
#include "ui/learn/kernel/kernel_window.h"
#include "ui/learn/kernel/launch_list.h"
#include "ui/learn/kernel/stage_kernels_window.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace millrace {

KernelTab::KernelTab(Document* document)
    : document_(document), note_(wrappingLabel("kernelsNote", TextStyle::Small, "muted")),
      launches_(new LaunchList("launches")),
      open_(textButton("inspectStage", tr("Inspect this batch…"),
                       tr("Shows each kernel's source, PTX and warps"))) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::medium + 2, spacing::small, spacing::medium + 2, spacing::small);
    note_->setAlignment(Qt::AlignTop);
    column->addWidget(note_);
    column->addWidget(launches_, 1);
    column->addWidget(open_);
    connect(open_, &QPushButton::clicked, this, &KernelTab::openWindow);
    connect(launches_, &QTreeWidget::itemActivated, this, &KernelTab::openWindow);
    explain({});
}

void KernelTab::setHistory(HistorySource history) {
    history_ = std::move(history);
    inspector_.emplace(document_, history_);
}

void KernelTab::explain(const QString& text, const char* role) {
    kernels_.reset();
    note_->setText(text);
    setRole(note_, role);
    launches_->hide();
    open_->hide();
}

void KernelTab::showSnapshot(const std::shared_ptr<const Snapshot>& snapshot) {
    snapshot_ = snapshot;
    if (!snapshot || !document_->isCurrent(*snapshot))
        return;
    for (KernelWindow* window : findChildren<KernelWindow*>(Qt::FindDirectChildrenOnly))
        if (const auto status = snapshot->stages.find(window->stageId()); status != snapshot->stages.end())
            window->showStatus(status->second);
    for (StageKernelsWindow* window : findChildren<StageKernelsWindow*>(Qt::FindDirectChildrenOnly))
        window->showSnapshot(snapshot);

    const StageSpec* stage = document_->selectedStage();
    if (!isVisible() || stage == nullptr || !inspector_ || asked_ == std::pair(stage->id, snapshot->revision))
        return;
    inspector_->cancel();
    asked_ = {};
    const auto status = snapshot->stages.find(stage->id);
    if (isSource(*stage))
        explain(kernelsNote({.onHost = true}));
    else if (status == snapshot->stages.end() || status->second.rowsIn == 0 || snapshot->replaying)
        explain(tr("Once rows have reached this stage, its kernels show here."));
    else
        findKernels(stage->id);
}

void KernelTab::findKernels(const std::string& id) {
    asked_ = {id, snapshot_->revision};
    explain(tr("Running one batch on the simulator…"));
    inspector_->inspect(
        id, *snapshot_,
        [this](std::shared_ptr<const StageKernels> kernels) {
            explain(kernelsNote(*kernels));
            kernels_ = std::move(kernels);
            launches_->clear();
            launches_->showLaunches(*kernels_);
            launches_->setVisible(!kernels_->launches.empty());
            open_->setVisible(!kernels_->launches.empty());
        },
        [this](const QString& cause) { explain(cause, "error"); });
}

template <class Window>
Window* KernelTab::windowOf(const std::string& id) const {
    for (Window* window : findChildren<Window*>(Qt::FindDirectChildrenOnly))
        if (window->isVisible() && window->stageId() == id)
            return window;
    return nullptr;
}

void KernelTab::openWindow() {
    const StageSpec* stage = document_->selectedStage();
    QWidget* window = nullptr;
    if (stage != nullptr && stage->type == "kernel") {
        window = windowOf<KernelWindow>(stage->id);
        window = window != nullptr ? window : new KernelWindow(document_, stage->id, this);
    } else if (stage != nullptr && kernels_ && asked_.first == stage->id) {
        auto* own = windowOf<StageKernelsWindow>(stage->id);
        window = own = own != nullptr ? own : new StageKernelsWindow(document_, history_, stage->id, this);
        own->showSnapshot(snapshot_);
        own->show();
        own->showKernels(kernels_, launches_->chosen());
    } else {
        return;
    }
    window->show();
    window->raise();
    window->activateWindow();
    showSnapshot(snapshot_);
}

} // namespace millrace
