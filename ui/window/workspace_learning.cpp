// The ways to the panels that show what a device and a cluster do.
#include "ui/canvas/canvas_view.h"
#include "ui/inspector/inspector.h"
#include "ui/learn/kernel/kernel_tab.h"
#include "ui/learn/lab/lab_page.h"
#include "ui/learn/time/compare_page.h"
#include "ui/learn/time/timeline_view.h"
#include "ui/pages/page_host.h"
#include "ui/plots/metrics_panel.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/theme/large_type.h"
#include "ui/window/workbench.h"
#include "ui/window/workspace.h"

#include <QApplication>
#include <QTimer>

namespace millrace {

void Workspace::followLargeType() {
    // A projector has no room for an empty inspector. The canvas must not move under a drag or a
    // double-click.
    auto* settled = new QTimer(this);
    settled->setInterval(QApplication::doubleClickInterval());
    const auto showInspector = [this, settled] {
        if (QApplication::mouseButtons() != Qt::NoButton)
            return;
        settled->stop();
        inspector_->setVisible(!isLargeType() || !workbench_->document()->selection().empty());
    };
    connect(settled, &QTimer::timeout, this, showInspector);
    connect(workbench_->document(), &Document::selectionChanged, settled, qOverload<>(&QTimer::start));
    connect(workbench_->document(), &Document::formRequested, inspector_, &QWidget::show);
    connect(canvas_, &CanvasView::stageActivated, inspector_, &QWidget::show);
    connect(&Theme::instance(), &Theme::changed, this,
            [this, showInspector, before = typeSize(100)]() mutable {
                inspector_->show();
                editorRow_->refresh();
                const QList<int> sizes = editorRow_->sizes();
                const int inspector = sizes[1] * typeSize(100) / std::exchange(before, typeSize(100));
                editorRow_->setSizes({sizes[0] + sizes[1] - inspector, inspector});
                showInspector();
            });
}

void Workspace::followLearning(MetricsPanel* metrics) {
    inspector_->kernels()->setHistory([this] { return workbench_->takeCapture(); });
    connect(workbench_, &Workbench::ticked, metrics,
            [this, view = metrics->timeline(), shown = std::shared_ptr<const Snapshot>()]() mutable {
                if (!view->isVisible())
                    return;
                workbench_->timeline().wake();
                if (!view->standsStill() &&
                    std::exchange(shown, workbench_->results()) != workbench_->results())
                    view->showIntervals(workbench_->timeline().intervals(), shown->device);
            });

    followLargeType();

    const auto showPipeline = [this] {
        pages_->showPipeline();
        plots_->maximise({});
    };
    const auto select = [this, showPipeline](const QString& id) {
        const StageSpec* stage = workbench_->document()->pipeline().find(id.toStdString());
        if (stage == nullptr) {
            Q_EMIT workbench_->noticed(tr("The pipeline has no stage %1.").arg(id));
            return stage;
        }
        showPipeline();
        workbench_->document()->select({.stages = {stage->id}});
        inspector_->show();
        canvas_->reveal(id.toStdString());
        return workbench_->document()->selectedStage();
    };
    const Navigator* navigator = workbench_->navigator();
    connect(navigator, &Navigator::showStage, this, [this, select](const QString& id, const QString& param) {
        const StageSpec* stage = select(id);
        inspector_->focusForm();
        if (auto* field = param.isEmpty() ? nullptr : inspector_->findChildren<QWidget*>(param).value(0))
            field->setFocus();
        else if (stage != nullptr && stage->type == "kernel")
            inspector_->kernels()->openWindow();
    });
    connect(navigator, &Navigator::showKernels, this, [this, select](const QString& id) {
        if (select(id) != nullptr)
            inspector_->showKernels();
    });
    connect(navigator, &Navigator::showTimeline, this, [this, metrics, showPipeline] {
        showPipeline();
        metrics->showTimeline();
        // It needs more room than the plots whose place it takes.
        const int width = std::max(metrics->width(), healthRow_->width() * 3 / 5);
        healthRow_->setSizes({width, healthRow_->width() - width});
        const QList<int> rows = rows_->sizes();
        const int more = std::max(0, typeSize(8 * spacing::row) - rows[2]);
        rows_->setSizes({rows[0] - more / 2, rows[1] - more / 2, rows[2] + more});
    });
    connect(navigator, &Navigator::compareDevices, this, [this] {
        pages_->open("compare", tr("Compare devices"), [this] { return new ComparePage(workbench_); });
    });
    connect(navigator, &Navigator::showLab, this,
            [this] { pages_->open("lab", tr("Kafka lab"), [this] { return new LabPage(workbench_); }); });
}

} // namespace millrace
