#include "ui/window/learn_actions.h"

#include "ui/canvas/canvas_view.h"
#include "ui/learn/lessons/lesson_panel.h"
#include "ui/pages/page_host.h"
#include "ui/panels/failure_bar.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"
#include "ui/window/file_actions.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"
#include "ui/window/workspace.h"

#include <QDockWidget>
#include <QFileDialog>
#include <QMenu>
#include <QScreen>

namespace millrace {

LearnActions::LearnActions(Workbench* workbench, MainWindow* window)
    : QObject(window), workbench_(workbench), window_(window), dock_(new QDockWidget(window)),
      panel_(new LessonPanel(workbench->navigator())) {
    dock_->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock_->setTitleBarWidget(new QWidget);
    dock_->setWidget(panel_);
    window->addDockWidget(Qt::LeftDockWidgetArea, dock_);
    dock_->hide();
    connect(panel_, &LessonPanel::closeAsked, this, &LearnActions::close);
    connect(panel_, &LessonPanel::resetAsked, this, [this] { start(LessonEntry(run_->entry())); });
    connect(panel_, &LessonPanel::nextAsked, this, [this] {
        if (const std::optional<LessonEntry> next = lessonAfter())
            start(*next);
    });
    connect(workbench->document(), &Document::replaced, this, [this] {
        if (run_)
            close();
    });
}

void LearnActions::fill(QMenu* menu) {
    for (const auto& [section, title] :
         {std::pair("gpu", tr("&GPU lessons")), std::pair("streaming", tr("&Streaming lessons")),
          std::pair("lessons", tr("&Your lessons"))}) {
        QMenu* lessons = menu->addMenu(title);
        listLessons(lessons, section);
        connect(menu, &QMenu::aboutToShow, this,
                [this, lessons, name = section] { listLessons(lessons, name); });
    }
    menu->addSeparator();
    Navigator* navigator = workbench_->navigator();
    menu->addAction(tr("&Kafka lab"), navigator, &Navigator::showLab)->setObjectName("kafkaLab");
    menu->addAction(tr("&Timeline"), navigator, &Navigator::showTimeline)->setObjectName("showTimeline");
    menu->addAction(tr("&Compare devices"), navigator, &Navigator::compareDevices)
        ->setObjectName("compareDevices");
    menu->addSeparator();
    QAction* present =
        menu->addAction(tr("&Presentation mode"), Qt::Key_F11, this, &LearnActions::setPresenting);
    present->setObjectName("presentationMode");
    present->setCheckable(true);
    present->setShortcutContext(Qt::ApplicationShortcut);
}

void LearnActions::listLessons(QMenu* menu, const QString& section) {
    menu->clear();
    for (const LessonEntry& entry : findLessons())
        if (entry.section == section)
            menu->addAction(entry.isDone() ? icon("check", &Colors::success) : QIcon(),
                            QString(entry.title).replace('&', "&&"), this, [this, entry] { start(entry); });
    if (section == QDir(ownLessonsFolder()).dirName()) {
        menu->addSeparator();
        menu->addAction(tr("&Open a lesson's folder…"), this, &LearnActions::askForLesson);
    }
}

void LearnActions::askForLesson() {
    if (const QString folder = QFileDialog::getExistingDirectory(window_, tr("Open a lesson"));
        !folder.isEmpty())
        start({folder, {}, {}});
}

std::optional<LessonEntry> LearnActions::lessonAfter() const {
    const std::vector<LessonEntry> all = findLessons();
    const auto own = std::ranges::find(all, run_->entry().folder, &LessonEntry::folder);
    return all.end() - own > 1 ? std::optional(own[1]) : std::nullopt;
}

void LearnActions::start(const LessonEntry& entry) {
    Lesson lesson;
    try {
        lesson = loadLesson(entry.folder);
    } catch (const PipelineError& error) {
        return window_->workspace()->failures()->report(QString::fromUtf8(error.what()));
    }
    if (!window_->files()->mayDiscard())
        return;
    // The lab goes on from one lesson to the next.
    const std::unique_ptr<LessonRun> before = std::move(run_);
    window_->workspace()->pages()->closeAll();
    run_ = std::make_unique<LessonRun>(workbench_, entry, std::move(lesson));
    restoreDevice();
    if (!run_->lesson().device.empty()) {
        deviceAndRateBefore_.emplace(workbench_->device(), workbench_->link()->playgroundRate());
        workbench_->setDevice(run_->lesson().device);
    }
    panel_->showLesson(run_.get(), lessonAfter().has_value());
    arrange();
    if (run_->lesson().lab)
        Q_EMIT workbench_->navigator()->showLab();
}

void LearnActions::startCourse(const QString& section) {
    std::vector<LessonEntry> lessons = findLessons();
    std::erase_if(lessons, [&](const LessonEntry& entry) { return entry.section != section; });
    start(*std::ranges::min_element(lessons, {}, &LessonEntry::isDone));
}

void LearnActions::close() {
    run_.reset();
    restoreDevice();
    arrange();
}

void LearnActions::restoreDevice() {
    if (const auto before = std::exchange(deviceAndRateBefore_, std::nullopt)) {
        workbench_->setDevice(before->first);
        workbench_->link()->setPlaygroundRate(before->second);
    }
}

void LearnActions::setPresenting(bool presenting) {
    setLargeType(presenting);
    if (presenting)
        stateBefore_ = window_->windowState();
    window_->setWindowState(presenting ? stateBefore_ | Qt::WindowFullScreen : stateBefore_);
    arrange();
}

void LearnActions::arrange() {
    dock_->setVisible(run_ != nullptr);
    window_->workspace()->setSidebarShown(!run_ && !isLargeType());
    window_->resizeDocks({dock_},
                         {std::min(panel_->sizeHint().width(), window_->screen()->size().width() * 3 / 10)},
                         Qt::Horizontal);
}

} // namespace millrace
