#include "ui/learn/lab/lab_diagram.h"

#include "ui/browser/preview.h"
#include "ui/panels/figures.h"
#include "ui/theme/large_type.h"

#include <QPainter>
#include <QPainterPath>

namespace millrace {
namespace {

using Consumer = LabState::Consumer;

/// The least that holds all of its text. It is drawn smaller in less room.
constexpr QSizeF leastSize(620, 560);
constexpr int sideWidth = 150;
constexpr int lineHeight = 17;
constexpr int headHeight = 28;
constexpr int partitionHeight = 62;
/// A partition's bar stands for at least this many offsets.
constexpr int64_t leastOffsets = 200;

QColor colorOf(const Consumer& consumer) {
    return Theme::colors().series(consumer.number - 1);
}

/// Null if the partition has none.
const Consumer* ownerOf(const LabState& state, int32_t partition) {
    const auto owner = std::ranges::find_if(state.consumers, [&](const Consumer& consumer) {
        return std::ranges::count(consumer.partitions, partition) > 0;
    });
    return owner != state.consumers.end() ? &*owner : nullptr;
}

void write(QPainter& painter, const QRectF& area, const QString& text, const QColor& color,
           TextStyle style = TextStyle::Small, Qt::Alignment alignment = Qt::AlignLeft) {
    painter.setFont(usualFont(style));
    painter.setPen(color);
    painter.drawText(area, int(alignment | Qt::AlignVCenter | Qt::TextDontClip),
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, int(area.width())));
}

QPointF leftOf(const QRectF& area) {
    return {area.left(), area.center().y()};
}

QPointF rightOf(const QRectF& area) {
    return {area.right(), area.center().y()};
}

} // namespace

struct LabDiagram::Places {
    QRectF producer;
    std::array<QRectF, labBrokers> brokers;
    std::array<QRectF, labPartitions> partitions;
    std::vector<QRectF> consumers;
    QRectF pipeline;
    QRectF head;
    QRectF foot;
};

LabDiagram::LabDiagram() {
    setObjectName("labDiagram");
    setAccessibleName(tr("The producer, brokers, partitions and consumers"));
    clock_.start();
}

void LabDiagram::showState(const std::shared_ptr<const LabState>& state, const QString& pipeline) {
    if (std::exchange(state_, state) != state)
        setAccessibleDescription(totalsText());
    pipeline_ = pipeline;
    update();
}

LabDiagram::Places LabDiagram::arrange(const QRectF& room) const {
    const double line = lineHeight;
    const double head = headHeight;
    const QRectF all = room.adjusted(spacing::large, spacing::small, -spacing::large, -spacing::small);
    const QRectF body = all.adjusted(0, head + spacing::tiny, 0, -head - spacing::tiny);
    const double side = std::min<double>(sideWidth, body.width() / 4.6);
    const double gap = std::clamp(body.width() / 14, 24.0, 160.0);
    Places places{.head = {all.topLeft(), QSizeF(all.width(), head)},
                  .foot = {all.left(), all.bottom() - head, all.width(), head}};
    places.producer = {body.left(), body.center().y() - (head + 4 * line) / 2, side,
                       head + 4 * line + spacing::tiny};

    const double frames = labBrokers * (head + spacing::medium + spacing::tiny) - spacing::medium;
    const double pitch = std::min<double>(partitionHeight * 1.3, (body.height() - frames) / labPartitions);
    double top = body.center().y() - (frames + pitch * labPartitions) / 2;
    for (int32_t broker = 1; broker <= labBrokers; ++broker) {
        QRectF card(body.left() + side + gap, top, body.width() - 2 * (side + gap), head + spacing::tiny);
        for (int32_t index = 0; index < labPartitions; ++index) {
            if (state_->partitions.at(index).leader != broker)
                continue;
            places.partitions.at(index) = {card.left(), card.bottom() - spacing::tiny, card.width(), pitch};
            card.setHeight(card.height() + pitch);
        }
        places.brokers.at(broker - 1) = card;
        top = card.bottom() + spacing::medium;
    }

    const auto cards = static_cast<double>(state_->consumers.size() + (pipeline_.isEmpty() ? 0 : 1));
    const double step = std::min(head + 2 * line + 2 * spacing::large,
                                 (body.height() + spacing::tiny) / std::max(cards, 1.0));
    const double height = std::min(head + 2 * line + spacing::tiny, step - spacing::tiny);
    QRectF card(body.right() - side, body.center().y() - ((cards - 1) * step + height) / 2, side, height);
    for (size_t index = 0; index < state_->consumers.size(); ++index, card.translate(0, step))
        places.consumers.push_back(card);
    places.pipeline = card;
    return places;
}

void LabDiagram::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = Theme::colors();
    QPainter painter(this);
    painter.fillRect(rect(), colors.canvas);
    if (!state_ || state_->resets == 0)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    const double scale =
        std::min({typeSize(100) / 100.0, width() / leastSize.width(), height() / leastSize.height()});
    painter.scale(scale, scale);
    const Places places = arrange({QPointF(), QSizeF(size()) / scale});
    write(painter, places.head.adjusted(places.brokers[0].left() - places.head.left(), 0, 0, 0),
          tr("Topic %1").arg(labTopic), colors.text, TextStyle::Strong);
    write(painter, places.head, tr("Group %1").arg(QString::fromStdString(state_->group)), colors.text,
          TextStyle::Strong, Qt::AlignRight);
    write(painter, places.foot, totalsText(), colors.muted, TextStyle::Body, Qt::AlignHCenter);

    paintFlows(painter, places);
    paintProducer(painter, places.producer);
    for (int32_t broker = 1; broker <= labBrokers; ++broker)
        paintBroker(painter, places.brokers.at(broker - 1), broker);
    for (int32_t index = 0; index < labPartitions; ++index)
        paintPartition(painter, places.partitions.at(index), index);
    for (size_t index = 0; index < state_->consumers.size(); ++index)
        paintConsumer(painter, places.consumers[index], state_->consumers[index]);
    if (!pipeline_.isEmpty())
        paintCard(painter, places.pipeline, colors.border, tr("The pipeline"),
                  {{tr("all, in no group"), colors.muted}, {pipeline_, colors.muted}});
}

void LabDiagram::paintFlows(QPainter& painter, const Places& places) const {
    const Colors& colors = Theme::colors();
    for (int32_t index = 0; index < labPartitions; ++index) {
        const LabState::Partition& partition = state_->partitions.at(index);
        const bool up = state_->isUp(partition.leader);
        paintFlow(painter, rightOf(places.producer), leftOf(places.partitions.at(index)),
                  up ? partition.rate : 0, up ? colors.muted : colors.error);
        if (const Consumer* owner = ownerOf(*state_, index))
            paintFlow(painter, rightOf(places.partitions.at(index)),
                      leftOf(places.consumers[owner - state_->consumers.data()]),
                      up ? partition.handledRate : 0, colorOf(*owner));
    }
}

/// The dots move only where messages do, and more of them make the line wider.
void LabDiagram::paintFlow(QPainter& painter, QPointF from, QPointF to, double rate,
                           const QColor& color) const {
    constexpr double pixelsASecond = 50;
    const QPointF bend((to.x() - from.x()) / 2, 0);
    QPainterPath path(from);
    path.cubicTo(from + bend, to - bend, to);
    painter.strokePath(path, QPen(withAlpha(color, 0.45F), 1.2));
    if (rate <= 0)
        return;
    const double width = std::clamp(1.5 + std::sqrt(rate) * 0.6, 2.0, 9.0);
    QPen dots(color, width, Qt::CustomDashLine, Qt::RoundCap);
    dots.setDashPattern({0.01, spacing::large / width});
    dots.setDashOffset(
        (spacing::large -
         std::fmod(static_cast<double>(clock_.elapsed()) / 1e3 * pixelsASecond, spacing::large)) /
        width);
    painter.strokePath(path, dots);
}

void LabDiagram::paintCard(QPainter& painter, const QRectF& area, const QColor& edge, const QString& title,
                           const std::vector<Line>& lines) {
    painter.setPen(QPen(edge, 1.2));
    painter.setBrush(Theme::colors().raised);
    painter.drawRoundedRect(area, radius::card, radius::card);
    QRectF row = area.adjusted(spacing::medium, 0, -spacing::small, 0);
    row.setHeight(std::min<double>(headHeight, area.height() / (lines.empty() ? 1 : 1.6)));
    write(painter, row, title, Theme::colors().text, TextStyle::Strong);
    row = {row.left(), row.bottom() - spacing::tiny, row.width(), double(lineHeight)};
    for (auto line = lines.begin(); line != lines.end() && row.center().y() + spacing::tiny < area.bottom();
         ++line, row.translate(0, row.height()))
        write(painter, row, line->text, line->color);
}

void LabDiagram::paintProducer(QPainter& painter, const QRectF& area) const {
    const Colors& colors = Theme::colors();
    int64_t stuck = 0;
    for (const LabState::Partition& partition : state_->partitions)
        stuck += state_->isUp(partition.leader) ? 0 : partition.waiting;
    std::vector<Line> lines{
        {state_->settings.keyByOrder ? tr("key: order number") : tr("key: customer"), colors.muted},
        {tr("%1 confirmed").arg(exactCount(state_->confirmed)), colors.muted},
        {tr("%1 waiting").arg(exactCount(state_->waiting())), stuck > 0 ? colors.warning : colors.muted},
        {rateText(std::round(state_->rate())), colors.muted}};
    if (state_->refused > 0)
        lines.back() = {tr("%1 dropped").arg(exactCount(state_->refused)), colors.error};
    paintCard(painter, area, colors.border, tr("Producer"), lines);
}

void LabDiagram::paintBroker(QPainter& painter, const QRectF& area, int32_t broker) const {
    const Colors& colors = Theme::colors();
    const bool up = state_->isUp(broker);
    paintCard(painter, area, up ? colors.border : colors.error, tr("Broker %1").arg(broker), {});
    QStringList notes;
    if (!up)
        notes << tr("stopped");
    if (state_->coordinator == broker)
        notes << tr("the group's coordinator");
    write(painter,
          {area.left() + area.width() / 3, area.top(), area.width() * 2 / 3 - spacing::medium,
           double(headHeight)},
          notes.join(" · "), up ? colors.muted : colors.error, TextStyle::Small, Qt::AlignRight);
}

/// The bar is the end of the log. Its coloured part is what the group has yet to handle.
void LabDiagram::paintPartition(QPainter& painter, const QRectF& area, int32_t index) const {
    const Colors& colors = Theme::colors();
    const LabState::Partition& partition = state_->partitions.at(index);
    const Consumer* owner = ownerOf(*state_, index);
    const bool up = state_->isUp(partition.leader);
    const double line = std::min<double>(lineHeight, area.height() * 0.36);
    const double thickness = std::clamp(area.height() - 2 * line - spacing::medium, 4.0, 14.0);
    const QRectF bar(area.left() + spacing::medium, area.center().y() - thickness / 2,
                     area.width() - 2 * spacing::medium, thickness);
    const QRectF above(bar.left(), bar.top() - line - 1, bar.width(), line);
    const QRectF below(bar.left(), bar.bottom() + 1, bar.width(), line);

    write(painter, above, tr("Partition %1").arg(index), up ? colors.text : colors.faint);
    write(painter, above,
          up ? tr("%1 in · lag %2").arg(rateText(std::round(partition.rate)), exactCount(partition.lag()))
             : tr("offline · %1 waiting").arg(exactCount(partition.waiting)),
          up ? colors.text : colors.error, TextStyle::Small, Qt::AlignRight);
    const int64_t shown =
        std::max(leastOffsets, std::ranges::max(state_->partitions, {}, &LabState::Partition::lag).lag());
    const int64_t kept = partition.end - partition.begin;
    const QString places =
        tr("group at %1 · end %2").arg(exactCount(partition.position), exactCount(partition.end));
    write(painter, below, places, colors.muted, TextStyle::Small, Qt::AlignRight);
    const QRectF rest =
        below.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(places) - spacing::small, 0);
    QString extent = kept > shown ? tr("the last %1 of %2").arg(exactCount(shown), exactCount(kept))
                                  : tr("all %1").arg(exactCount(kept));
    if (kept > shown && painter.fontMetrics().horizontalAdvance(extent) > rest.width())
        extent = tr("last %1").arg(exactCount(shown));
    write(painter, rest, extent, colors.muted);

    const auto last = [&](int64_t offsets) {
        return bar.adjusted(
            bar.width() * (1 - std::min(1.0, static_cast<double>(offsets) / static_cast<double>(shown))), 0,
            0, 0);
    };
    painter.fillRect(bar, withAlpha(colors.hover, 0.7F));
    painter.fillRect(last(kept), colors.border);
    painter.fillRect(last(partition.lag()),
                     withAlpha(owner != nullptr ? colorOf(*owner) : colors.muted, up ? 1.0F : 0.4F));
}

void LabDiagram::paintConsumer(QPainter& painter, const QRectF& area, const Consumer& consumer) const {
    const Colors& colors = Theme::colors();
    QStringList owned;
    for (const int32_t partition : consumer.partitions)
        owned << QString::number(partition);
    const Line doing = consumer.phase == Consumer::Phase::Leaving   ? Line{tr("leaving"), colors.warning}
                       : consumer.phase == Consumer::Phase::Joining ? Line{tr("rebalancing"), colors.warning}
                       : owned.isEmpty() ? Line{tr("idle: no partition"), colors.muted}
                                         : Line{tr("reads %1").arg(owned.join(", ")), colors.muted};
    paintCard(painter, area, owned.isEmpty() ? colors.border : colorOf(consumer),
              tr("Consumer %1").arg(consumer.number),
              {doing, {rateText(std::round(consumer.rate)), colors.muted}});
}

QString LabDiagram::totalsText() const {
    const LabState::Totals& totals = state_->totals;
    QStringList parts{tr("Lag %1").arg(exactCount(state_->lag())),
                      tr("%1 handled").arg(exactCount(totals.handled)),
                      tr("%1 of them twice").arg(exactCount(totals.readTwice))};
    if (totals.broken > 0)
        parts << tr("%1 broken and skipped").arg(exactCount(totals.broken));
    if (totals.missed > 0)
        parts << tr("%1 expired unread").arg(exactCount(totals.missed));
    parts << (state_->rebalances == 1 ? tr("1 rebalance") : tr("%1 rebalances").arg(state_->rebalances));
    return parts.join(" · ");
}

} // namespace millrace
