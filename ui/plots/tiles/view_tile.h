#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/plots/view_body.h"

#include <QWidget>

class QMenu;
class QPushButton;
class QToolButton;
class QVBoxLayout;

namespace millrace {

class CoverageLine;
class ElidedLabel;
class Placeholder;

/// One view stage in the plot area: its title, legend and drawing, or why there is nothing to draw.
class ViewTile : public QWidget {
    Q_OBJECT

public:
    /// `kind` is the title until the view brings its own. `time` may be null.
    explicit ViewTile(const QString& kind, TimeLink* time = nullptr);

    /// `status` is null until the engine knows the stage.
    void showStatus(const StageStatus* status, RunState state, bool canReadAgain = true);
    void setMaximised(bool maximised);
    /// As exportView(), but a failure is told by failed().
    void exportTo(const QString& path);

Q_SIGNALS:
    void titleClicked();
    /// By its title. Points are global.
    void dragged(QPoint point);
    void dropped(QPoint point);
    void nudged(Qt::Edge side);
    void maximiseToggled();
    void readAgainClicked();
    /// A part of the view, which stood for these messages.
    void picked(const QString& title, const std::string& condition, const millrace::Coverage& coverage);
    void paramChosen(const std::string& name, const std::string& value);
    void noticed(const QString& text);
    void failed(const QString& reason);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void showView(const std::shared_ptr<const ViewData>& view);
    void explainAbsence(const StageStatus* status, RunState state);
    void showZoom();
    void fillMenu();
    void askToExport(const QString& suffix);

    QString kind_;
    TimeLink* time_;
    ElidedLabel* title_;
    Legend* legend_;
    QPushButton* follow_;
    QToolButton* maximise_;
    QToolButton* more_;
    QMenu* menu_;
    CoverageLine* coverage_;
    QVBoxLayout* bodyLayout_;
    Placeholder* placeholder_ = nullptr;
    ViewBody body_;
    Coverage covered_;
    std::shared_ptr<const ViewData> shown_;
    std::optional<QPoint> pressedAt_;
    bool dragging_ = false;
};

} // namespace millrace
