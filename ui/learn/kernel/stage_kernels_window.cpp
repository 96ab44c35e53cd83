#include "ui/learn/kernel/stage_kernels_window.h"

#include "ui/browser/controls.h"
#include "ui/document/document.h"
#include "ui/learn/kernel/inspection_pane.h"
#include "ui/learn/kernel/inspection_text.h"
#include "ui/learn/kernel/launch_list.h"
#include "ui/learn/kernel/source_edit.h"

#include <QBoxLayout>
#include <QLabel>
#include <QTabWidget>

namespace millrace {
namespace {

/// Where the kernel starts: at the first line of its own file that ran.
int firstLine(const Inspection& inspection) {
    for (const sim::WarpTrace& warp : inspection.launch.warps)
        for (const sim::WarpStep& step : warp.steps)
            if (step.file == 0 && step.line > 0)
                return static_cast<int>(step.line);
    return 0;
}

} // namespace

StageKernelsWindow::StageKernelsWindow(Document* document, const HistorySource& history, std::string id,
                                       QWidget* parent)
    : QWidget(parent), id_(std::move(id)), inspector_(document, history),
      note_(wrappingLabel("stageKernelsNote", TextStyle::Body, "muted")),
      launches_(new LaunchList("inspectedLaunches")), source_(new SourceEdit("launchSource")),
      ptx_(new SourceEdit("launchPtx")), pane_(new InspectionPane) {
    setObjectName("stageKernelsWindow");
    setWindowTitle(tr("Kernels of %1").arg(QString::fromStdString(id_)));
    auto* tabs = new QTabWidget;
    for (const auto& [edit, title] : {std::pair(source_, tr("Source")), std::pair(ptx_, tr("PTX"))}) {
        edit->setReadOnly(true);
        edit->setAccessibleName(title);
        tabs->addTab(edit, title);
    }
    auto* left = new QWidget;
    auto* column = new QVBoxLayout(left);
    column->addWidget(note_);
    column->addWidget(launches_, 1);
    column->addWidget(tabs, 3);
    arrangeKernelWindow(this, left, pane_);

    connect(document, &Document::meaningChanged, pane_, &InspectionPane::markOutdated);
    connect(pane_, &InspectionPane::inspectAsked, this, &StageKernelsWindow::inspect);
    connect(launches_, &QTreeWidget::currentItemChanged, this, &StageKernelsWindow::showLaunch);
    connect(document, &Document::replaced, this, &QWidget::close);
    connect(document, &Document::meaningChanged, this, [this, document] {
        if (document->pipeline().find(id_) == nullptr)
            close();
    });
}

void StageKernelsWindow::showKernels(std::shared_ptr<const StageKernels> kernels, int launch) {
    kernels_ = std::move(kernels);
    note_->setText(kernelsNote(*kernels_));
    setRole(note_, "muted");
    {
        const QSignalBlocker quiet(launches_);
        launches_->showLaunches(*kernels_);
        launches_->choose(launch);
    }
    showLaunch();
}

void StageKernelsWindow::inspect() {
    pane_->setCanInspect(false);
    inspector_.inspect(
        id_, *snapshot_,
        [this](std::shared_ptr<const StageKernels> kernels) {
            pane_->setCanInspect(true);
            showKernels(std::move(kernels), launches_->chosen());
        },
        [this](const QString& cause) {
            pane_->setCanInspect(true);
            note_->setText(cause);
            setRole(note_, "error");
        });
}

void StageKernelsWindow::showLaunch() {
    if (launches_->chosen() < 0)
        return;
    auto launch = std::make_shared<Inspection>(kernels_->launches.at(launches_->chosen()));
    launch->variant = ": " + kernelName(*launch).toStdString();
    const SourceFile source = sourceFile(*launch, 0);
    source_->setPlainText(source.text);
    source_->pointAt(source.known ? firstLine(*launch) : 0);
    ptx_->setPlainText(plainPtx(launch->launch.ptx));
    pane_->showInspection(std::move(launch));
}

} // namespace millrace
