#include "ui/canvas/canvas_scene.h"

#include "ui/canvas/bottleneck.h"
#include "ui/document/document.h"
#include "ui/document/layout.h"
#include "ui/document/stages.h"
#include "ui/theme/theme.h"

namespace millrace {
namespace {

template <class Key, class Item>
Item* itemFor(const std::map<Key, Item*>& items, const Key& key) {
    const auto found = items.find(key);
    return found == items.end() ? nullptr : found->second;
}

template <class Key, class Item>
Item& ensure(QGraphicsScene& scene, std::map<Key, Item*>& items, const Key& key) {
    Item*& item = items[key];
    if (!item) {
        item = new Item(key);
        scene.addItem(item);
    }
    return *item;
}

template <class Key, class Item, class Keep>
void retain(std::map<Key, Item*>& items, Keep keep) {
    std::erase_if(items, [&](const auto& entry) {
        const bool gone = !keep(entry.first);
        if (gone)
            delete entry.second;
        return gone;
    });
}

const StageStatus& statusOf(const Snapshot& snapshot, const std::string& id) {
    static const StageStatus none;
    const auto found = snapshot.stages.find(id);
    return found == snapshot.stages.end() ? none : found->second;
}

/// A layer between the wires and the stages. Each wire asks for its own label to be redrawn.
class WireLabels : public QGraphicsItem {
public:
    WireLabels(const std::map<Port, WireItem*>& wires, QRectF area) : wires_(wires), area_(area) {
        setZValue(0.5);
    }

    QRectF boundingRect() const override { return area_; }
    /// It is never what the pointer is over.
    bool contains(const QPointF& /*point*/) const override { return false; }
    QPainterPath shape() const override { return {}; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) override {
        for (const auto& [port, wire] : wires_)
            if (wire->isVisible())
                wire->paintLabel(painter);
    }

private:
    const std::map<Port, WireItem*>& wires_;
    QRectF area_;
};

} // namespace

CanvasScene::CanvasScene(Document* document, QObject* parent)
    : QGraphicsScene(parent), document_(document), sketch_(addPath({})) {
    constexpr double reach = 1.1 * canvasReach;
    setSceneRect(-reach, -reach, 2 * reach, 2 * reach);
    setItemIndexMethod(NoIndex);
    sketch_->setZValue(3);
    addItem(new WireLabels(wires_, sceneRect()));
    connect(document, &Document::replaced, this, [this] {
        // An id of the old document says nothing about the same id in the new one.
        retain(wires_, [](const Port&) { return false; });
        retain(stages_, [](const std::string&) { return false; });
        follow();
    });
    connect(document, &Document::changed, this, &CanvasScene::follow);
    connect(document, &Document::selectionChanged, this, &CanvasScene::follow);
    connect(&Theme::instance(), &Theme::changed, this, &CanvasScene::follow);
    follow();
}

void CanvasScene::follow() {
    const Pipeline& pipeline = document_->pipeline();
    const Selection& selection = document_->selection();
    retain(wires_, [&](const Port& port) { return feeder(pipeline, port) != nullptr; });
    retain(stages_, [&](const std::string& id) { return pipeline.find(id) != nullptr; });
    for (const StageSpec& spec : pipeline.stages)
        ensure(*this, stages_, spec.id).showSpec(spec, selection.stages.contains(spec.id));
    for (const StageSpec& spec : pipeline.stages)
        for (Port port{spec.id, 0}; port.index < std::ssize(spec.inputs); ++port.index)
            if (const StageItem* from = stage(spec.inputs[port.index]))
                ensure(*this, wires_, port).join(*from, *stage(spec.id), selection.wires.contains(port));
}

void CanvasScene::showSnapshot(const Snapshot& snapshot) {
    const Bottleneck bottleneck = bottleneckOf(document_->pipeline(), snapshot);
    for (const auto& [id, item] : stages_) {
        item->showStatus(statusOf(snapshot, id), document_->isCurrent(snapshot));
        item->setSlowest(id == bottleneck.slowest, bottleneck.backedUp.contains(id));
    }
    for (const auto& [port, item] : wires_) {
        const StageSpec* from = nearestKept(document_->pipeline(), item->from());
        item->showStatus(statusOf(snapshot, from ? from->id : ""), snapshot.state,
                         bottleneck.backedUp.contains(port.stage));
    }
}

void CanvasScene::showHover(const Hit& hit) {
    for (const auto& [id, item] : stages_)
        item->setHovered(hit.onStage() && hit.port.stage == id);
    for (const auto& [port, item] : wires_)
        item->setHovered(hit.kind == Hit::Kind::Wire && hit.port == port);
}

void CanvasScene::showSketch(const QPainterPath& path, const QColor& color, bool filled) {
    sketch_->setPen(QPen(color, filled ? 1 : 2, Qt::DashLine, Qt::RoundCap));
    sketch_->setBrush(filled ? QBrush(withAlpha(color, 0.1F)) : QBrush());
    sketch_->setPath(path);
}

StageItem* CanvasScene::stage(const std::string& id) const {
    return itemFor(stages_, id);
}

WireItem* CanvasScene::wire(const Port& port) const {
    return itemFor(wires_, port);
}

QRectF CanvasScene::extent() const {
    QRectF extent;
    for (const auto& entry : stages_)
        extent |= entry.second->bodyAndNote();
    return extent;
}

Hit CanvasScene::hitAt(QPointF point, double zoom) const {
    const double reach = std::clamp(13 / zoom, 10.0, 28.0);
    const auto distance = [&](QPointF to) { return QLineF(point, to).length(); };
    Hit wire;
    // From the top down.
    for (QGraphicsItem* item : items()) {
        if (const auto* node = qgraphicsitem_cast<StageItem*>(item)) {
            Port port{node->id(), 0};
            for (int other = 1; other < node->inputs(); ++other)
                if (distance(node->inputPoint(other)) < distance(node->inputPoint(port.index)))
                    port.index = other;
            if (node->hasOutput() && distance(node->outputPoint()) <= reach)
                return {Hit::Kind::Output, port};
            if (node->inputs() > 0 && distance(node->inputPoint(port.index)) <= reach)
                return {Hit::Kind::Input, port};
            if (node->body().contains(point))
                return {Hit::Kind::Stage, port};
        } else if (const auto* line = qgraphicsitem_cast<WireItem*>(item);
                   line && wire.kind == Hit::Kind::Nothing && line->contains(point)) {
            wire = {Hit::Kind::Wire, line->port()};
        }
    }
    return wire;
}

Selection CanvasScene::within(const QRectF& area) const {
    Selection found;
    for (const auto& [id, item] : stages_)
        if (item->body().intersects(area))
            found.stages.insert(id);
    if (found.stages.empty())
        for (const auto& [port, item] : wires_)
            if (item->shape().intersects(area))
                found.wires.insert(port);
    return found;
}

} // namespace millrace
