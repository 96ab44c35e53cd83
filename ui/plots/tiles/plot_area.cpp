#include "ui/plots/tiles/plot_area.h"

#include "pipeline/graph/stage_type.h"
#include "ui/alerts/alert_text.h"
#include "ui/plots/tiles/tile_sheet.h"
#include "ui/plots/tiles/view_tile.h"
#include "ui/plots/time_link.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>

namespace millrace {
namespace {

constexpr int usualTileWidth = 340;
constexpr int usualTileHeight = 220;
constexpr QSize leastTile(150, 150);

class DropCue : public QWidget {
public:
    explicit DropCue(QWidget* parent) : QWidget(parent) {
        setObjectName("plotDropCue");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        hide();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(Theme::colors().accent, 2));
        painter.setBrush(withAlpha(Theme::colors().accent, 0.12F));
        painter.drawRoundedRect(rect().adjusted(2, 2, -2, -2), radius::control, radius::control);
    }
};

bool isView(const StageSpec& stage) {
    const StageType* type = findStageType(stage.type);
    return type != nullptr && type->category == Category::View;
}

} // namespace

PlotArea::PlotArea() : sheet_(new TileSheet), time_(new TimeLink(this)), dropCue_(new DropCue(this)) {
    setObjectName("plotArea");
    setAccessibleName(tr("Views"));
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidget(sheet_);
    placeholder_ = new Placeholder(scroller);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(placeholder_);
    connect(sheet_, &TileSheet::resized, this, [this] { Q_EMIT layoutChosen(sheet_->current()); });
    showPipeline({});
}

ViewTile* PlotArea::createTile(const StageSpec& stage) {
    const std::string id = stage.id;
    auto* tile = new ViewTile(QString::fromStdString(findStageType(stage.type)->title), time_);
    tile->setObjectName(QString::fromStdString("view:" + id));
    tile->setMinimumSize(leastTile);
    connect(tile, &ViewTile::titleClicked, this,
            [this, id] { Q_EMIT viewClicked(QString::fromStdString(id)); });
    connect(tile, &ViewTile::maximiseToggled, this, [this, id] { maximise(maximised_.empty() ? id : ""); });
    connect(tile, &ViewTile::readAgainClicked, this, &PlotArea::readAgainRequested);
    connect(tile, &ViewTile::noticed, this, &PlotArea::noticed);
    connect(tile, &ViewTile::failed, this, &PlotArea::failed);
    connect(tile, &ViewTile::picked, this,
            [this, id](const QString& title, const std::string& condition, const Coverage& coverage) {
                Q_EMIT picked(title, {id, condition, coverage});
            });
    connect(tile, &ViewTile::paramChosen, this,
            [this, id](const std::string& name, const std::string& value) {
                Q_EMIT paramChosen(id, name, value);
            });
    followDragging(tile, id);
    return tile;
}

void PlotArea::followDragging(ViewTile* tile, const std::string& id) {
    connect(tile, &ViewTile::dragged, this,
            [this, id](QPoint point) { showCue(landingAt(point, id).value_or(Landing()).area); });
    connect(tile, &ViewTile::dropped, this, [this, id](QPoint point) {
        showCue({});
        if (const auto landing = landingAt(point, id)) {
            TileLayout layout = sheet_->current();
            layout.dock(id, landing->target, landing->side);
            Q_EMIT layoutChosen(layout);
        }
    });
    connect(tile, &ViewTile::nudged, this, [this, id](Qt::Edge side) {
        TileLayout layout =
            maximised_.empty() ? sheet_->current() : layoutOf(views_, width() / usualTileWidth);
        layout.nudge(id, side);
        Q_EMIT layoutChosen(layout);
    });
}

std::optional<PlotArea::Landing> PlotArea::landingAt(QPoint point, const std::string& dragged) const {
    const QPoint at = mapFromGlobal(point);
    for (const auto& [id, tile] : tiles_) {
        const QRect area(tile->mapTo(this, QPoint()), tile->size());
        if (id == dragged || !tile->isVisible() || !(area & rect()).contains(at))
            continue;
        const double right = static_cast<double>(at.x() - area.center().x()) / area.width();
        const double down = static_cast<double>(at.y() - area.center().y()) / area.height();
        const QSize half = area.size() / 2;
        if (std::abs(right) >= std::abs(down))
            return right < 0 ? Landing{id, Qt::LeftEdge, area.adjusted(0, 0, -half.width(), 0)}
                             : Landing{id, Qt::RightEdge, area.adjusted(half.width(), 0, 0, 0)};
        return down < 0 ? Landing{id, Qt::TopEdge, area.adjusted(0, 0, 0, -half.height())}
                        : Landing{id, Qt::BottomEdge, area.adjusted(0, half.height(), 0, 0)};
    }
    return std::nullopt;
}

void PlotArea::showPipeline(const Pipeline& pipeline) {
    std::vector<StageSpec> views;
    std::ranges::copy_if(pipeline.stages, std::back_inserter(views),
                         [](const StageSpec& stage) { return isView(stage) && !stage.bypassed; });
    bool changed = false;
    for (const StageSpec& old : views_)
        if (const auto now = std::ranges::find(views, old.id, &StageSpec::id);
            now == views.end() || now->type != old.type) {
            // Later, since a click on the tile may be what renamed its stage.
            QWidget* tile = tiles_.extract(old.id).mapped();
            tile->disconnect(this);
            tile->setParent(nullptr);
            tile->deleteLater();
            changed = true;
        }
    for (const StageSpec& view : views)
        if (!tiles_.contains(view.id)) {
            tiles_[view.id] = createTile(view);
            changed = true;
        }
    views_ = std::move(views);
    placeTiles(changed);
    if (changed)
        maximise({});
    if (views_.empty())
        placeholder_->explain(
            tr("Plots show here. During a run, drag a field here from the Fields tab below,\n"
               "or wire a view, such as Time series or Table, to any stage."));
    else
        placeholder_->showContent();
}

void PlotArea::showSnapshot(const Snapshot& snapshot) {
    std::vector<TimeLink::Mark> marks;
    for (const auto& [id, status] : snapshot.stages)
        for (const AlertLog::Event& event :
             status.alerts ? std::span(status.alerts->events) : std::span<const AlertLog::Event>())
            if (event.raised)
                marks.push_back({static_cast<double>(event.time) / 1e6,
                                 tr("Alert: %1").arg(alertText(*status.alerts, event))});
    time_->setMarks(std::move(marks));
    for (const auto& [id, tile] : tiles_) {
        const auto status = snapshot.stages.find(id);
        static_cast<ViewTile*>(tile)->showStatus(status == snapshot.stages.end() ? nullptr : &status->second,
                                                 snapshot.state, canReadAgain_);
    }
}

void PlotArea::maximise(const std::string& id) {
    if (std::exchange(maximised_, id) == id)
        return;
    sheet_->showOnly(id);
    for (const auto& [other, tile] : tiles_)
        static_cast<ViewTile*>(tile)->setMaximised(other == id);
    Q_EMIT maximisedChanged(!id.empty());
}

void PlotArea::followTime() {
    time_->setRange({});
}

void PlotArea::showCurves(const Snapshot& snapshot) {
    for (const auto& [id, tile] : tiles_)
        if (const auto status = snapshot.stages.find(id);
            status != snapshot.stages.end() && status->second.view &&
            std::holds_alternative<TimeSeriesData>(status->second.view->content))
            static_cast<ViewTile*>(tile)->showStatus(&status->second, snapshot.state, canReadAgain_);
}

void PlotArea::showCue(const QRect& area) {
    dropCue_->setGeometry(area);
    dropCue_->raise();
    dropCue_->setVisible(!area.isEmpty());
}

void PlotArea::stageDragged(const StageSpec& stage, QPoint /*point*/) {
    showCue(isView(stage) ? rect() : QRect());
}

void PlotArea::stageDragLeft() {
    showCue({});
}

void PlotArea::stageDropped(StageSpec stage, QPoint /*point*/) {
    if (isView(stage))
        Q_EMIT viewDropped(stage);
}

void PlotArea::placeTiles(bool anew) {
    const TileLayout layout = layoutOf(views_, width() / usualTileWidth);
    if (std::exchange(places_, layout.places()) == layout.places() && !anew)
        return;
    const int before = sheet_->count();
    sheet_->arrange(layout, tiles_);
    sheet_->showOnly(maximised_);
    if (sheet_->count() > std::max(1, before))
        Q_EMIT heightWanted(sheet_->count() * usualTileHeight);
}

void PlotArea::resizeEvent(QResizeEvent* /*event*/) {
    placeTiles(false);
}

} // namespace millrace
