#include "ui/plots/race_plot.h"

#include "ui/panels/figures.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/plot.h"
#include "ui/theme/theme.h"

namespace millrace {
namespace {

struct Words {
    Q_DECLARE_TR_FUNCTIONS(RacePlot)
};

class RacePlot final : public Plot {
public:
    explicit RacePlot(Legend* legend);

    void showContenders(std::vector<Contender> contenders);

private:
    void arrange() override;
    std::optional<Readout> readoutAt(QPoint pointer) const override;
    std::string pickAt(QPoint /*pointer*/) const override { return {}; }

    std::vector<Contender> contenders_;
};

RacePlot::RacePlot(Legend* legend) : Plot(legend, Reach::None) {
    setObjectName("racePlot");
    setAccessibleName(Words::tr("Throughput against latency"));
    xAxis->setLabel(Words::tr("milliseconds for one batch"));
    yAxis->setLabel(Words::tr("messages a second"));
}

void RacePlot::showContenders(std::vector<Contender> contenders) {
    contenders_ = std::move(contenders);
    body().show(std::make_shared<const ViewData>());
}

void RacePlot::arrange() {
    clearPlottables();
    clearItems();
    Extent across;
    Extent up;
    std::vector<Legend::Entry> entries;
    for (size_t index = 0; index < contenders_.size(); ++index) {
        const Contender& contender = contenders_[index];
        if (contender.heats.empty())
            continue;
        entries.push_back({QString::fromStdString(contender.device.name), index});
        auto* curve = new QCPCurve(xAxis, yAxis);
        curve->setPen(QPen(lineColor(index), 2));
        curve->setScatterStyle({QCPScatterStyle::ssDisc, lineColor(index), spacing::small});
        for (const Heat& heat : contender.heats) {
            curve->addData(heat.medianMillis, heat.messagesPerSecond);
            across.add(heat.medianMillis);
            up.add(heat.messagesPerSecond);
            auto* label = new QCPItemText(this);
            label->position->setCoords(heat.medianMillis, heat.messagesPerSecond);
            label->setPositionAlignment(Qt::AlignRight | Qt::AlignBottom);
            label->setPadding({0, 0, spacing::tiny, spacing::tiny});
            label->setText(readingText(heat.batchRows));
            label->setFont(Theme::font(TextStyle::Small));
            label->setColor(Theme::colors().text);
        }
    }
    caption().setContent(std::move(entries), {});
    for (const auto& [axis, extent] : {std::pair(xAxis, across), std::pair(yAxis, up)}) {
        axis->setLabelFont(Theme::font(TextStyle::Small));
        axis->setLabelColor(Theme::colors().muted);
        axis->grid()->setVisible(true);
        setScale(axis, true, numberTicker());
        if (!extent.empty())
            setSpan(axis, extent.low, extent.high, 0.1);
    }
}

std::optional<Readout> RacePlot::readoutAt(QPoint pointer) const {
    for (size_t index = 0; index < contenders_.size(); ++index)
        for (const Heat& heat : contenders_[index].heats) {
            const QPointF mark(xAxis->coordToPixel(heat.medianMillis),
                               yAxis->coordToPixel(heat.messagesPerSecond));
            if (QLineF(mark, pointer).length() <= spacing::large)
                return Readout{
                    Words::tr("%1, batches of %2")
                        .arg(QString::fromStdString(contenders_[index].device.badge),
                             readingText(heat.batchRows)),
                    {{lineColor(index), Words::tr("messages"), rateText(heat.messagesPerSecond), mark},
                     {lineColor(index),
                      Words::tr("median batch"),
                      Words::tr("%1 ms").arg(heat.medianMillis, 0, 'g', 3),
                      {}}},
                    {},
                    Words::tr("From %1 messages").arg(countText(static_cast<double>(heat.messages)))};
        }
    return std::nullopt;
}

} // namespace

RaceBody raceBody(Legend* legend) {
    auto* plot = new RacePlot(legend);
    return {plot, [plot](std::vector<Contender> contenders) { plot->showContenders(std::move(contenders)); }};
}

} // namespace millrace
