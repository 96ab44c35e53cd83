#include "ui/plots/axis_text.h"
#include "ui/plots/legend.h"
#include "ui/plots/view_body.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <cmath>

namespace millrace {
namespace {

class BigNumber : public QWidget {
public:
    void showView(const ViewData& view) {
        const auto& number = std::get<NumberData>(view.content);
        const auto limit = [&](double value) { return withUnit(readingText(value), view.style.unit); };
        reading_ = limit(number.value.value_or(NAN));
        alarmed_ = number.alarmed();
        QStringList limits;
        if (number.above && (!alarmed_ || number.value > number.above))
            limits << (alarmed_ ? Legend::tr("▲ above %1") : Legend::tr("alarm above %1"))
                          .arg(limit(*number.above));
        if (number.below && (!alarmed_ || number.value < number.below))
            limits << (alarmed_ ? Legend::tr("▼ below %1") : Legend::tr("alarm below %1"))
                          .arg(limit(*number.below));
        verdict_ = limits.join(" · ");
        setAccessibleDescription((reading_ + ' ' + verdict_).trimmed());
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Colors& colors = Theme::colors();
        QPainter painter(this);
        const QRect area = rect().marginsRemoved({spacing::medium, 0, spacing::medium, spacing::tiny});
        if (alarmed_) {
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(Qt::NoPen);
            painter.setBrush(withAlpha(colors.error, 0.14F));
            painter.drawRoundedRect(area, radius::card, radius::card);
        }
        const QRect figure = area.adjusted(0, 0, 0, verdict_.isEmpty() ? 0 : -spacing::row);
        // By the count of characters, so that the size does not jump with each digit.
        QFont font = Theme::font(TextStyle::Strong);
        font.setPixelSize(
            std::max(spacing::medium, std::min(figure.height() / 2,
                                               figure.width() * 3 / 2 / std::max(6, int(reading_.size())))));
        painter.setFont(font);
        painter.setPen(alarmed_ ? colors.error : colors.text);
        painter.drawText(figure, Qt::AlignCenter, reading_);
        painter.setFont(Theme::font(alarmed_ ? TextStyle::Strong : TextStyle::Small));
        painter.setPen(alarmed_ ? colors.error : colors.muted);
        painter.drawText(area.adjusted(0, figure.height(), 0, 0), Qt::AlignHCenter | Qt::AlignTop, verdict_);
    }

private:
    QString reading_;
    QString verdict_;
    bool alarmed_ = false;
};

} // namespace

ViewBody numberBody(Legend* legend) {
    // It has nothing to say, and the title can use its room.
    legend->setMinimumWidth(1);
    auto* number = new BigNumber;
    number->setObjectName("bigNumber");
    return {number, [number](const std::shared_ptr<const ViewData>& view) { number->showView(*view); }};
}

} // namespace millrace
