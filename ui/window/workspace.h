#pragma once

#include <QSplitter>

namespace millrace {

class CanvasView;
class FailureBar;
class Inspector;
class MetricsPanel;
class PageHost;
class PlotArea;
class RecordsPanel;
class StagePalette;
class TopicList;
class Welcome;
class Workbench;
struct StageSpec;

/// The panels between the toolbar and the status bar: where each lies, and what each is shown.
class Workspace : public QSplitter {
    Q_OBJECT

public:
    explicit Workspace(Workbench* workbench);

    TopicList* topics() const { return topics_; }
    StagePalette* stages() const { return stages_; }
    CanvasView* canvas() const { return canvas_; }
    Welcome* welcome() const { return welcome_; }
    PlotArea* plots() const { return plots_; }
    FailureBar* failures() const { return failures_; }
    PageHost* pages() const { return pages_; }

    /// The topics and the stages.
    void setSidebarShown(bool shown) { sidebar_->setVisible(shown); }
    /// Shares out the room of a window of this size.
    void resetLayout(QSize size);
    void saveLayout() const;
    void restoreLayout();

private:
    void followDocument();
    void followRun();
    void followPlots();
    void growPlots(int wanted);
    void addView(const StageSpec& view);
    void readAgain();
    void followLearning(MetricsPanel* metrics);
    void followLargeType();
    void followCluster();
    void followPages();
    void followRecords(RecordsPanel* records);
    void openMessage(const QString& topic, int32_t partition, int64_t offset);

    Workbench* workbench_;
    TopicList* topics_;
    StagePalette* stages_;
    CanvasView* canvas_;
    Inspector* inspector_;
    PlotArea* plots_;
    Welcome* welcome_;
    FailureBar* failures_;
    QSplitter* sidebar_;
    QSplitter* rows_;
    QSplitter* editorRow_;
    QSplitter* healthRow_;
    PageHost* pages_;
    QList<int> rowsBeforeGrowth_;
};

} // namespace millrace
