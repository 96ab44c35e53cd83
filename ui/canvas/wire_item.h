#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/document/selection.h"

#include <QCoreApplication>
#include <QGraphicsItem>

namespace millrace {

class StageItem;

/// Leaves an output and enters an input level, also where it has to double back.
QPainterPath wirePath(QPointF output, QPointF input);

/// A wire and its rate. It is the thicker the more it carries.
class WireItem : public QGraphicsItem {
    Q_DECLARE_TR_FUNCTIONS(WireItem)

public:
    enum { Type = UserType + 2 };

    explicit WireItem(Port port) : port_(std::move(port)) {}

    const Port& port() const { return port_; }
    const std::string& from() const { return from_; }
    void join(const StageItem& from, const StageItem& to, bool selected);
    /// Takes the status of the stage that it comes from, and whether its rows wait for the stage that it
    /// feeds.
    void showStatus(const StageStatus& status, RunState state, bool backedUp = false);
    void setHovered(bool hovered);

    QPointF middle() const { return middle_; }
    QString label() const { return label_; }

    int type() const override { return Type; }
    QRectF boundingRect() const override;
    QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;
    /// Apart from paint(), so that no other wire crosses it.
    void paintLabel(QPainter* painter) const;

private:
    Port port_;
    std::string from_;
    QPainterPath path_;
    QPointF middle_;
    QColor color_;
    QString label_;
    double width_ = 2;
    bool backedUp_ = false;
    bool selected_ = false;
    bool hovered_ = false;
};

} // namespace millrace
