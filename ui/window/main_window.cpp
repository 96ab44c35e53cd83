#include "ui/window/main_window.h"

#include "pipeline/engine/engine.h"
#include "pipeline/timing/nvtx_range.h"
#include "ui/canvas/canvas_view.h"
#include "ui/document/dropped_files.h"
#include "ui/kafka/topic_list.h"
#include "ui/panels/failure_bar.h"
#include "ui/panels/tab_order.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"
#include "ui/window/file_actions.h"
#include "ui/window/learn_actions.h"
#include "ui/window/menus.h"
#include "ui/window/run_bar.h"
#include "ui/window/status_line.h"
#include "ui/window/welcome.h"
#include "ui/window/workbench.h"
#include "ui/window/workspace.h"

#include <QCloseEvent>
#include <QFileInfo>
#include <QScreen>

namespace millrace {
namespace {

constexpr auto geometryKey = "layout/geometry";

} // namespace

MainWindow::MainWindow(Workbench* workbench, std::optional<QSize> size)
    : workbench_(workbench), files_(new FileActions(workbench, this)), workspace_(new Workspace(workbench)),
      learn_(new LearnActions(workbench, this)), remembersLayout_(!size) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    auto* runBar = new RunBar(workbench);
    auto* status = new StatusLine;
    addToolBar(runBar);
    setCentralWidget(workspace_);
    setStatusBar(status);
    fillMenus(menuBar(), files_, learn_, runBar, workspace_, workbench);

    connect(workbench, &Workbench::resultsChanged, status,
            [=] { status->showSnapshot(*workbench->snapshot()); });
    orderTabsByPlace(this);
    connect(workbench, &Workbench::noticed, status, &StatusLine::showNotice);
    connect(workbench->document(), &Document::fileStateChanged, this, &MainWindow::showTitle);
    connect(workbench, &Workbench::captureChanged, this, &MainWindow::showTitle);
    connect(files_, &FileActions::failed, workspace_->failures(), &FailureBar::report);
    connect(workspace_->topics(), &TopicList::brokersRequested, runBar, &RunBar::editCluster);
    Welcome* welcome = workspace_->welcome();
    welcome->showRecent(files_->recent());
    connect(files_, &FileActions::recentChanged, welcome,
            [this, welcome] { welcome->showRecent(files_->recent()); });
    connect(welcome, &Welcome::exampleChosen, files_, &FileActions::runExample);
    connect(welcome, &Welcome::courseChosen, learn_, &LearnActions::startCourse);
    connect(welcome, &Welcome::fileChosen, files_, &FileActions::open);
    connect(welcome, &Welcome::openRequested, files_, &FileActions::askToOpen);
    connect(welcome, &Welcome::connectRequested, runBar, &RunBar::askForBrokers);

    resize(size.value_or(roomyWindow.boundedTo(screen()->availableSize())));
    // On a small screen only the window manager knows how much room the frame leaves.
    if (remembersLayout_ && !restoreGeometry(QSettings().value(geometryKey).toByteArray()) &&
        this->size() != roomyWindow)
        setWindowState(Qt::WindowMaximized);
    workspace_->resetLayout(this->size());
    if (remembersLayout_)
        workspace_->restoreLayout();
    workspace_->canvas()->setFocus();
    showTitle();
}

void MainWindow::showTitle() {
    const Document* document = workbench_->document();
    QString name = QFileInfo(document->path()).fileName();
    if (name.isEmpty())
        name = workbench_->captureName();
    if (name.isEmpty())
        name = QString::fromStdString(document->pipeline().title);
    setWindowTitle(tr("%1[*] – Millrace").arg(name.isEmpty() ? tr("Untitled") : name));
    setWindowModified(document->isModified());
}

/// Qt paints all that is due in one go.
bool MainWindow::event(QEvent* event) {
    if (event->type() != QEvent::UpdateRequest || !isLive(workbench_->snapshot()->state))
        return QMainWindow::event(event);
    const NvtxRange range("draw");
    const int64_t began = steadyMicros();
    const bool taken = QMainWindow::event(event);
    workbench_->timeline().add({Interval::Phase::Drawing, began, steadyMicros()});
    return taken;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!localFiles(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Never a move, after which a file manager would delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    // Later, since a question about unsaved changes would hold up the program that the files come from.
    QTimer::singleShot(0, this, [this, paths = localFiles(*event->mimeData())] {
        if (std::ranges::none_of(paths, isDocumentFile))
            for (const QString& path : paths)
                workbench_->document()->addStage(fileStage(path));
        else if (paths.size() == 1)
            files_->open(paths.front());
        else
            workspace_->failures()->report(tr("Drop a pipeline or a capture by itself."));
    });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(files_->mayDiscard());
    // What a lesson or a presentation has made of the window is not the user's layout.
    if (event->isAccepted() && remembersLayout_ && learn_->lesson() == nullptr && !isLargeType()) {
        QSettings().setValue(geometryKey, saveGeometry());
        workspace_->saveLayout();
    }
}

} // namespace millrace
