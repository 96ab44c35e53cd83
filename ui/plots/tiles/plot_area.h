#pragma once

#include "pipeline/engine/snapshot.h"
#include "pipeline/trace/traced.h"
#include "ui/canvas/stage_drag.h"
#include "ui/panels/placeholder.h"
#include "ui/plots/tiles/tile_layout.h"

namespace millrace {

class TileSheet;
class TimeLink;
class ViewTile;

/// A tile for each view stage. A tile's object name is `view:` and its stage's id.
class PlotArea : public QWidget, public StageDropTarget {
    Q_OBJECT

public:
    PlotArea();

    void showPipeline(const Pipeline& pipeline);
    void showSnapshot(const Snapshot& snapshot);
    /// Only the line plots, which show no figures to read.
    void showCurves(const Snapshot& snapshot);
    /// Whether a view that history cannot fill offers to read the source again.
    void setCanReadAgain(bool can) { canReadAgain_ = can; }
    /// An empty id shows all views again.
    void maximise(const std::string& id);
    /// Undoes the zoom of the plots over time, and draws them again.
    void followTime();

    void stageDragged(const StageSpec& stage, QPoint point) override;
    void stageDragLeft() override;
    void stageDropped(StageSpec stage, QPoint point) override;

Q_SIGNALS:
    void viewClicked(const QString& id);
    /// From the stage list, or with its input set, from a field.
    void viewDropped(const millrace::StageSpec& view);
    void readAgainRequested();
    void picked(const QString& title, const millrace::TraceRequest& request);
    void paramChosen(const std::string& id, const std::string& name, const std::string& value);
    void layoutChosen(const millrace::TileLayout& layout);
    /// There are more rows of tiles now, which would read well at this height.
    void heightWanted(int height);
    void maximisedChanged(bool maximised);
    void noticed(const QString& text);
    void failed(const QString& reason);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Landing {
        std::string target;
        Qt::Edge side = Qt::LeftEdge;
        QRect area; ///< That half of the target, within this widget.
    };

    ViewTile* createTile(const StageSpec& stage);
    void followDragging(ViewTile* tile, const std::string& id);
    std::optional<Landing> landingAt(QPoint point, const std::string& dragged) const;
    void showCue(const QRect& area);
    void placeTiles(bool anew);

    TileSheet* sheet_;
    TimeLink* time_;
    QWidget* dropCue_;
    Placeholder* placeholder_ = nullptr;
    std::vector<StageSpec> views_;
    std::map<std::string, QWidget*> tiles_;
    std::map<std::string, std::string> places_; ///< As the tiles were last laid out.
    std::string maximised_;
    bool canReadAgain_ = true;
};

} // namespace millrace
