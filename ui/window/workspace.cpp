#include "ui/window/workspace.h"

#include "pipeline/engine/engine.h"
#include "pipeline/profile/profiler.h"
#include "ui/alerts/alert_notifier.h"
#include "ui/canvas/canvas_view.h"
#include "ui/canvas/stage_palette.h"
#include "ui/document/stages.h"
#include "ui/fields/field_views.h"
#include "ui/fields/fields_panel.h"
#include "ui/inspector/inspector.h"
#include "ui/kafka/topic_list.h"
#include "ui/pages/page_host.h"
#include "ui/pages/routes.h"
#include "ui/panels/failure_bar.h"
#include "ui/panels/labels.h"
#include "ui/panels/problems_panel.h"
#include "ui/panels/records_panel.h"
#include "ui/plots/metrics_panel.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/window/notice_bar.h"
#include "ui/window/welcome.h"
#include "ui/window/workbench.h"

#include <QSettings>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace millrace {
namespace {

constexpr int sidebarWidth = 232;
constexpr int inspectorWidth = 304;

QWidget* stacked(QWidget* top, QWidget* rest) {
    auto* panel = new QWidget;
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(top);
    column->addWidget(rest, 1);
    return panel;
}

QWidget* headed(const QString& title, QWidget* content) {
    QLabel* heading = textLabel(title, TextStyle::Strong);
    heading->setContentsMargins(spacing::medium + 2, spacing::small + 2, spacing::medium, spacing::small);
    return stacked(heading, content);
}

/// Each part comes with its share of any room that a larger window brings.
void split(QSplitter* splitter, const QString& name, Qt::Orientation orientation,
           std::initializer_list<std::pair<QWidget*, int>> parts) {
    splitter->setObjectName(name);
    splitter->setOrientation(orientation);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    for (const auto& [widget, stretch] : parts) {
        splitter->addWidget(widget);
        splitter->setStretchFactor(splitter->count() - 1, stretch);
    }
}

} // namespace

Workspace::Workspace(Workbench* workbench)
    : workbench_(workbench), topics_(new TopicList(workbench->link())),
      stages_(new StagePalette(workbench->document())), canvas_(new CanvasView(workbench->document())),
      inspector_(new Inspector(workbench->document())), plots_(new PlotArea), welcome_(new Welcome),
      failures_(new FailureBar), sidebar_(new QSplitter), rows_(new QSplitter), editorRow_(new QSplitter),
      healthRow_(new QSplitter), pages_(new PageHost(rows_)) {
    auto* metrics = new MetricsPanel;
    auto* records = new RecordsPanel;
    auto* middle = new QStackedWidget;
    middle->addWidget(welcome_);
    middle->addWidget(plots_);
    connect(workbench->document(), &Document::changed, middle, [this, middle] {
        middle->setCurrentIndex(workbench_->document()->pipeline().stages.empty() ? 0 : 1);
    });
    split(sidebar_, "sidebar", Qt::Vertical,
          {{headed(tr("Topics"), topics_), 1}, {headed(tr("Stages"), stages_), 1}});
    split(editorRow_, "editorRow", Qt::Horizontal,
          {{stacked(NoticeBar::forCapture(workbench),
                    stacked(NoticeBar::forKernels(workbench), stacked(failures_, canvas_))),
            1},
           {inspector_, 0}});
    split(healthRow_, "healthRow", Qt::Horizontal, {{metrics, 1}, {records, 1}});
    split(rows_, "rows", Qt::Vertical, {{editorRow_, 1}, {middle, 1}, {healthRow_, 1}});
    split(this, "workspace", Qt::Horizontal, {{sidebar_, 0}, {pages_, 1}});

    connect(workbench, &Workbench::resultsChanged, this, [this, metrics, records] {
        metrics->showSnapshot(*workbench_->snapshot());
        records->showSnapshot(*workbench_->snapshot());
    });
    followDocument();
    followRun();
    followPlots();
    followLearning(metrics);
    followCluster();
    followPages();
    followRecords(records);
}

void Workspace::followDocument() {
    Document* document = workbench_->document();
    connect(document, &Document::meaningChanged, this,
            [this, document] { plots_->showPipeline(document->pipeline()); });
    connect(document, &Document::replaced, failures_, &QWidget::hide);
    connect(canvas_, &CanvasView::stageActivated, inspector_, &Inspector::focusForm);
    connect(workbench_->navigator(), &Navigator::addToPipeline, this, [this, document](const QString& topic) {
        pages_->showPipeline();
        canvas_->reveal(document->addStage(topicStage(topic)));
    });
}

void Workspace::followRun() {
    connect(workbench_, &Workbench::snapshotChanged, this, [this] {
        canvas_->showSnapshot(workbench_->snapshot());
        inspector_->showSnapshot(workbench_->snapshot());
    });
    connect(workbench_, &Workbench::resultsChanged, this,
            [this] { plots_->showSnapshot(*workbench_->snapshot()); });
    connect(workbench_, &Workbench::curvesChanged, plots_, &PlotArea::showCurves);
    connect(workbench_, &Workbench::ticked, this,
            [this, notifier = AlertNotifier(QDBusConnection::sessionBus())]() mutable {
                // A capture's alerts were raised by another clock.
                if (workbench_->captureName().isEmpty())
                    notifier.follow(*workbench_->snapshot(), steadyMicros());
            });
    connect(workbench_, &Workbench::failureOutdated, failures_, &QWidget::hide);
    connect(workbench_, &Workbench::runFailed, this, [this](const QString& reason) {
        failures_->report(reason);
        if (workbench_->snapshot()->canGoOn)
            failures_->offer(tr("Go on with the CPU"));
    });
    connect(failures_, &FailureBar::offerTaken, this, [this] { workbench_->setDevice("cpu"); });
}

void Workspace::followCluster() {
    connect(workbench_->link(), &ClusterLink::clusterChanged, this,
            [this, offered = QStringList()]() mutable {
                QStringList names;
                if (const auto& cluster = workbench_->link()->cluster())
                    for (const TopicInfo& topic : cluster->topics)
                        if (!topic.internal())
                            names << QString::fromStdString(topic.name);
                if (std::exchange(offered, names) != names)
                    inspector_->setTopics(names);
            });
}

void Workspace::followPages() {
    Navigator* navigator = workbench_->navigator();
    routePages(navigator, workbench_->link(), pages_);
    connect(workbench_, &Workbench::ticked, pages_, &PageHost::poll);
    connect(topics_, &TopicList::topicActivated, navigator, &Navigator::browseTopic);
    connect(topics_, &TopicList::addRequested, navigator, &Navigator::addToPipeline);
    connect(topics_, &TopicList::overviewRequested, navigator, &Navigator::showTopicOverview);
    connect(topics_, &TopicList::groupsRequested, navigator,
            [navigator] { Q_EMIT navigator->showGroups({}); });
    // Stages are of no use away from the canvas, and topics can use the room.
    connect(pages_, &PageHost::currentChanged, this,
            [this] { sidebar_->widget(1)->setVisible(pages_->showsPipeline()); });
    // Nothing happens to the pipeline out of sight.
    connect(workbench_->document(), &Document::replaced, pages_, &PageHost::showPipeline);
    connect(workbench_->document()->undoStack(), &QUndoStack::indexChanged, pages_, &PageHost::showPipeline);
    connect(failures_, &FailureBar::reported, pages_, &PageHost::showPipeline);
}

void Workspace::followRecords(RecordsPanel* records) {
    connect(workbench_, &Workbench::ticked, records, [this, fields = records->fields()] {
        workbench_->profiler().setAwake(fields->isVisible());
        if (fields->isVisible() && workbench_->snapshot()->state != RunState::Paused)
            fields->showProfile(workbench_->profiler().profile());
    });
    // With nothing below its sources, the next step is to drag a field to the plots.
    connect(workbench_, &Workbench::snapshotChanged, records, [this, records, hadRun = false]() mutable {
        const Snapshot& snapshot = *workbench_->snapshot();
        const bool hasRun = snapshot.state != RunState::Idle && snapshot.messages > 0;
        if (!std::exchange(hadRun, hasRun) && hasRun &&
            std::ranges::all_of(workbench_->document()->pipeline().stages, isSource))
            records->showFields();
    });
    records->fields()->offerViews([this](const FieldProfile& field) {
        return viewOfField(field, workbench_->document()->pipeline(), *workbench_->snapshot());
    });
    connect(records->fields(), &FieldsPanel::viewWanted, this, &Workspace::addView);
    connect(records, &RecordsPanel::messageChosen, this, &Workspace::openMessage);
    connect(records->problems(), &ProblemsPanel::exampleChosen, this, [this](const Problem& example) {
        openMessage(QString::fromStdString(example.topic), example.partition, example.offset);
    });
}

void Workspace::openMessage(const QString& topic, int32_t partition, int64_t offset) {
    const auto readsIt = [&](const StageSpec& stage) {
        return workbench_->readFromToolbar(stage) && stage.text("topic") == topic.toStdString();
    };
    if (!workbench_->captureName().isEmpty())
        Q_EMIT workbench_->noticed(tr("The browser opens messages of a cluster, not of a capture."));
    else if (std::ranges::any_of(workbench_->document()->pipeline().stages, readsIt))
        Q_EMIT workbench_->navigator()->openMessage(topic, partition, offset);
    else
        Q_EMIT workbench_->noticed(tr("The browser opens only messages of the cluster in the toolbar."));
}

void Workspace::resetLayout(QSize size) {
    const int width = size.width() - sidebarWidth;
    const int height = size.height();
    rowsBeforeGrowth_.clear();
    setSizes({sidebarWidth, width});
    sidebar_->setSizes({height * 36 / 100, height * 64 / 100});
    rows_->setSizes({height * 47 / 100, height * 29 / 100, height * 24 / 100});
    editorRow_->setSizes({width - inspectorWidth, inspectorWidth});
    healthRow_->setSizes({width * 38 / 100, width * 62 / 100});
}

void Workspace::saveLayout() const {
    QSettings settings;
    for (const QSplitter* splitter :
         std::array<const QSplitter*, 5>{this, sidebar_, rows_, editorRow_, healthRow_})
        settings.setValue("layout/" + splitter->objectName(), splitter->saveState());
}

void Workspace::restoreLayout() {
    const QSettings settings;
    for (QSplitter* splitter : std::array<QSplitter*, 5>{this, sidebar_, rows_, editorRow_, healthRow_})
        splitter->restoreState(settings.value("layout/" + splitter->objectName()).toByteArray());
}

} // namespace millrace
