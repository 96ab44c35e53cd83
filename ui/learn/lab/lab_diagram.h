#pragma once

#include "pipeline/playground/lab/lab_state.h"

#include <QElapsedTimer>
#include <QWidget>

namespace millrace {

/// The producer, the brokers with their partitions, and the consumers, with what flows between them.
class LabDiagram : public QWidget {
    Q_OBJECT

public:
    LabDiagram();

    /// `pipeline` is what the window's own run has read of the topic, or empty.
    void showState(const std::shared_ptr<const LabState>& state, const QString& pipeline);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Places;
    struct Line {
        QString text;
        QColor color;
    };

    Places arrange(const QRectF& room) const;
    void paintFlows(QPainter& painter, const Places& places) const;
    void paintFlow(QPainter& painter, QPointF from, QPointF to, double rate, const QColor& color) const;
    void paintProducer(QPainter& painter, const QRectF& area) const;
    void paintBroker(QPainter& painter, const QRectF& area, int32_t broker) const;
    void paintPartition(QPainter& painter, const QRectF& area, int32_t index) const;
    void paintConsumer(QPainter& painter, const QRectF& area, const LabState::Consumer& consumer) const;
    static void paintCard(QPainter& painter, const QRectF& area, const QColor& edge, const QString& title,
                          const std::vector<Line>& lines);
    QString totalsText() const;

    std::shared_ptr<const LabState> state_;
    QString pipeline_;
    QElapsedTimer clock_;
};

} // namespace millrace
