// What the views ask of the rest of the window.
#include "ui/canvas/canvas_view.h"
#include "ui/fields/field_views.h"
#include "ui/pages/page_host.h"
#include "ui/panels/failure_bar.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/window/trace_page.h"
#include "ui/window/workbench.h"
#include "ui/window/workspace.h"

#include <QMessageBox>

namespace millrace {

void Workspace::followPlots() {
    Document* document = workbench_->document();
    connect(plots_, &PlotArea::viewDropped, this, &Workspace::addView);
    connect(plots_, &PlotArea::viewClicked, this, [this, document](const QString& id) {
        document->select({.stages = {id.toStdString()}});
        canvas_->reveal(id.toStdString());
    });
    connect(plots_, &PlotArea::paramChosen, this,
            [document](const std::string& id, const std::string& name, const std::string& value) {
                document->flush();
                document->endStep();
                document->setParam(id, name, value);
                document->endStep();
            });
    connect(plots_, &PlotArea::layoutChosen, this, [document](const TileLayout& layout) {
        document->setExtras(tr("Arrange Views"), tileKey, layout.places());
    });
    connect(plots_, &PlotArea::maximisedChanged, this, [this](bool maximised) {
        editorRow_->setVisible(!maximised);
        healthRow_->setVisible(!maximised);
    });
    connect(plots_, &PlotArea::heightWanted, this, &Workspace::growPlots, Qt::QueuedConnection);
    // Tiles end with their pipeline, and give back the room that they took unless the user has shared it out
    // since.
    connect(rows_, &QSplitter::splitterMoved, this, [this] { rowsBeforeGrowth_.clear(); });
    connect(document, &Document::replaced, this, [this] {
        plots_->showPipeline({});
        if (!rowsBeforeGrowth_.isEmpty())
            rows_->setSizes(std::exchange(rowsBeforeGrowth_, {}));
    });
    connect(plots_, &PlotArea::noticed, workbench_, &Workbench::noticed);
    connect(plots_, &PlotArea::failed, failures_, &FailureBar::report);
    connect(failures_, &FailureBar::reported, plots_, [this] { plots_->maximise({}); });
    connect(document, &Document::replaced, plots_, &PlotArea::followTime);
    connect(workbench_, &Workbench::captureChanged, this,
            [this] { plots_->setCanReadAgain(workbench_->captureName().isEmpty()); });
    // The tile that asks may go while the question is open.
    connect(plots_, &PlotArea::readAgainRequested, this, &Workspace::readAgain, Qt::QueuedConnection);
    connect(plots_, &PlotArea::picked, this, [this](const QString& title, const TraceRequest& request) {
        Page* page = pages_->open("trace", tr("Behind a view"), [this] {
            auto* made = new TracePage(workbench_);
            connect(made, &TracePage::readAgainRequested, this, &Workspace::readAgain, Qt::QueuedConnection);
            return made;
        });
        static_cast<TracePage*>(page)->trace(title, request);
    });
}

/// Up to half of the height, which the rows above and below give in proportion.
void Workspace::growPlots(int wanted) {
    const QList<int> sizes = rows_->sizes();
    const int others = sizes[0] + sizes[2];
    const int more = std::min(wanted, rows_->height() / 2) - sizes[1];
    if (more <= 0 || others <= 0)
        return;
    if (rowsBeforeGrowth_.isEmpty())
        rowsBeforeGrowth_ = sizes;
    rows_->setSizes(
        {sizes[0] - more * sizes[0] / others, sizes[1] + more, sizes[2] - more * sizes[2] / others});
}

void Workspace::addView(const StageSpec& view) {
    if (view.inputs.empty())
        workbench_->document()->addAfterSelection(view);
    else
        workbench_->document()->addChain(withSummary(view, *workbench_->snapshot()));
}

void Workspace::readAgain() {
    if (std::ranges::count(workbench_->document()->pipeline().stages, "write_topic", &StageSpec::type) > 0 &&
        QMessageBox(QMessageBox::NoIcon, tr("Read again"),
                    tr("This pipeline writes to a topic. Reading again will write its rows again."),
                    QMessageBox::Ok | QMessageBox::Cancel, this)
                .exec() != QMessageBox::Ok)
        return;
    pages_->showPipeline();
    workbench_->readAgain();
}

} // namespace millrace
