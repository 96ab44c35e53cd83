// What the canvas shows, and from where. Its input is in canvas_input.cpp.
#include "ui/canvas/canvas_view.h"

#include "ui/canvas/canvas_actions.h"
#include "ui/canvas/canvas_overlay.h"
#include "ui/canvas/gestures.h"
#include "ui/document/document.h"
#include "ui/theme/large_type.h"
#include "ui/theme/theme.h"

#include <QScrollBar>

#include <cmath>

namespace millrace {
namespace {

constexpr double smallestZoom = 0.2;
constexpr double largestZoom = 2.5;
/// Below this the text of a node is hard to read, so the view scrolls to a new stage instead of fitting.
constexpr double readableZoom = 0.7;
constexpr int margin = spacing::medium;

} // namespace

CanvasView::CanvasView(Document* document, QWidget* parent)
    : QGraphicsView(parent), document_(document), scene_(new CanvasScene(document, this)),
      actions_(new CanvasActions(document, this)),
      overlay_(new CanvasOverlay(this, actions_->zoomButtons())) {
    setObjectName("canvas");
    setAccessibleName(tr("Canvas"));
    setScene(scene_);
    setFrameShape(NoFrame);
    setRenderHint(QPainter::Antialiasing);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setTransformationAnchor(NoAnchor);
    setResizeAnchor(NoAnchor);
    viewport()->setMouseTracking(true);

    const auto showAdvice = [this] { overlay_->setEmpty(document_->pipeline().stages.empty()); };
    showAdvice();
    connect(document, &Document::changed, this, showAdvice);
    connect(document, &Document::replaced, this, [this] {
        gesture_.reset();
        fit();
    });
    connect(document, &Document::selectionChanged, this, [this] {
        if (const StageSpec* stage = document_->selectedStage(); stage && gestureButton_ == Qt::NoButton)
            reveal(stage->id);
    });
    connect(actions_, &CanvasActions::refused, overlay_, &CanvasOverlay::flash);
}

CanvasView::~CanvasView() = default;

QSize CanvasView::sizeHint() const {
    // QGraphicsView would ask for the whole scene.
    return {880, 330};
}

QList<QAction*> CanvasView::editActions() const {
    return actions_->edit();
}

QList<QAction*> CanvasView::viewActions() const {
    return actions_->view();
}

void CanvasView::showSnapshot(const std::shared_ptr<const Snapshot>& snapshot) {
    document_->takeProposals(*snapshot);
    scene_->showSnapshot(*snapshot);
}

void CanvasView::zoomBy(double factor) {
    zoomAt(factor, viewport()->rect().center());
}

void CanvasView::zoomAt(double factor, QPoint anchor) {
    const QPointF fixed = mapToScene(anchor);
    const double scale = std::clamp(zoom() * factor, smallestZoom, largestZoom);
    setTransform(QTransform::fromScale(scale, scale));
    pan(anchor - mapFromScene(fixed));
}

void CanvasView::pan(QPoint distance) {
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - distance.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - distance.y());
    fitted_ = false;
}

double CanvasView::fittingZoom() const {
    const QRectF extent = scene_->extent();
    if (extent.isEmpty())
        return 1;
    const QSize room = viewport()->size().shrunkBy(QMargins() + margin);
    return std::clamp(std::min(room.width() / extent.width(), room.height() / extent.height()), smallestZoom,
                      typeSize(100) / 100.0);
}

void CanvasView::fit() {
    const double scale = fittingZoom();
    setTransform(QTransform::fromScale(scale, scale));
    centerOn(scene_->extent().center());
    fitted_ = true;
}

void CanvasView::reveal(const std::string& id) {
    const QRect rect = stageRect(id);
    if (rect.isNull() || viewport()->rect().contains(rect))
        return;
    if (fitted_ && fittingZoom() >= std::min(zoom(), readableZoom))
        fit();
    else
        ensureVisible(scene_->stage(id)->body(), margin, margin);
}

QRect CanvasView::stageRect(const std::string& id) const {
    const StageItem* item = scene_->stage(id);
    return item ? mapFromScene(item->body()).boundingRect() : QRect();
}

QPoint CanvasView::outputPoint(const std::string& id) const {
    const StageItem* item = scene_->stage(id);
    return item ? mapFromScene(item->outputPoint()) : QPoint();
}

QPoint CanvasView::inputPoint(const Port& port) const {
    const StageItem* item = scene_->stage(port.stage);
    return item ? mapFromScene(item->inputPoint(port.index)) : QPoint();
}

QPoint CanvasView::wirePoint(const Port& wire) const {
    const WireItem* item = scene_->wire(wire);
    return item ? mapFromScene(item->middle()) : QPoint();
}

QString CanvasView::hint() const {
    return overlay_->hint();
}

void CanvasView::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    overlay_->arrange();
    if (fitted_)
        fit();
}

void CanvasView::drawBackground(QPainter* painter, const QRectF& rect) {
    painter->fillRect(rect.adjusted(-1, -1, 1, 1), Theme::colors().canvas);
    double pitch = 3 * gridStep;
    while (pitch * zoom() < 16)
        pitch *= 2;
    const QPoint first(int(std::floor(rect.left() / pitch)), int(std::floor(rect.top() / pitch)));
    const QPoint last(int(std::ceil(rect.right() / pitch)), int(std::ceil(rect.bottom() / pitch)));
    // In whole pixels, so that every dot is as sharp at every zoom.
    const QTransform toViewport = painter->worldTransform();
    painter->save();
    painter->resetTransform();
    painter->setRenderHint(QPainter::Antialiasing, false);
    for (int row = first.y(); row <= last.y(); ++row)
        for (int column = first.x(); column <= last.x(); ++column)
            painter->fillRect(QRect(toViewport.map(QPointF(column, row) * pitch).toPoint(), QSize(2, 2)),
                              Theme::colors().grid);
    painter->restore();
}

} // namespace millrace
