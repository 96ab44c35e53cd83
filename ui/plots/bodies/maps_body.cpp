#include "ui/browser/preview.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/bodies/picture_grid.h"
#include "ui/plots/legend.h"
#include "ui/plots/readout.h"
#include "ui/plots/view_body.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace millrace {
namespace {

/// The index of the shade for 0. Those of -1 and 1 are 0 and twice this.
constexpr int middleShade = 127;

/// From black at zero to white, or with a sign to blue and to orange, whatever the theme.
QList<QRgb> shades(bool withSign) {
    const Colors bright = darkColors();
    QList<QRgb> table;
    for (int index = 0; index <= 2 * middleShade; ++index) {
        const QColor end = !withSign ? QColor(Qt::white) : bright.series(index < middleShade ? 0 : 1);
        const double share =
            std::pow(std::abs(index - middleShade) / double{middleShade}, withSign ? 0.7 : 1);
        table << qRgb(qRound(end.red() * share), qRound(end.green() * share), qRound(end.blue() * share));
    }
    return table;
}

class Maps : public QWidget {
public:
    explicit Maps(Legend* legend) : legend_(legend) { setMouseTracking(true); }

    void showView(std::shared_ptr<const ViewData> view) {
        view_ = std::move(view);
        least_ = std::ranges::min_element(data().maps, {}, &MapsData::Map::least)->least;
        greatest_ = std::ranges::max_element(data().maps, {}, &MapsData::Map::greatest)->greatest;
        QString note = Legend::tr("%1 × %2, from %3 to %4")
                           .arg(data().width)
                           .arg(data().height)
                           .arg(least_, 0, 'g', 2)
                           .arg(greatest_, 0, 'g', 2);
        if (data().hiddenMaps > 0)
            note += Legend::tr(" · %1 more are not shown").arg(data().hiddenMaps);
        legend_->setContent({}, note);
        setAccessibleDescription(note);
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setFont(Theme::font(TextStyle::Small));
        const auto count = static_cast<int>(data().maps.size());
        const QRect area = rect().marginsRemoved({spacing::small, 0, spacing::small, 0});
        const QSizeF shape(data().width, data().height);
        const bool named = placePictures(area, count, shape, 0)[0].width() > spacing::large * 4;
        const int caption = named ? painter.fontMetrics().height() : 0;
        const std::vector<QRectF> places = placePictures(area, count, shape, caption);
        const QList<QRgb> table = shades(least_ < 0);
        painter.setRenderHint(QPainter::SmoothPixmapTransform, places[0].width() < 2 * shape.width());
        painter.setPen(Theme::colors().muted);
        for (int index = 0; index < count; ++index) {
            const QRectF& place = places[index];
            painter.drawImage(place, shaded(data().maps[index], table));
            if (named)
                painter.drawText(QRectF(place.left(), place.bottom(), place.width(), caption),
                                 Qt::AlignCenter,
                                 painter.fontMetrics().elidedText(linePreview(data().maps[index].name),
                                                                  Qt::ElideMiddle, int(place.width())));
        }
        for (int index = 0; index < count; ++index)
            if (pointer_ && places[index].contains(*pointer_))
                paintReadout(painter, readoutAt(data().maps[index], places[index]), *pointer_, area, rect());
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        pointer_ = event->position().toPoint();
        update();
        event->ignore();
    }

    void leaveEvent(QEvent* /*event*/) override {
        pointer_.reset();
        update();
    }

private:
    const MapsData& data() const { return std::get<MapsData>(view_->content); }

    QImage shaded(const MapsData::Map& map, const QList<QRgb>& table) const {
        const float reach =
            data().oneScale ? std::max(-least_, greatest_) : std::max(-map.least, map.greatest);
        const float gain = reach > 0 ? middleShade / reach : 0;
        QImage image(data().width, data().height, QImage::Format_Indexed8);
        image.setColorTable(table);
        auto value = map.values.begin();
        for (int y = 0; y < image.height(); ++y)
            for (uchar *pixel = image.scanLine(y), *end = pixel + image.width(); pixel != end;
                 ++pixel, ++value)
                *pixel = static_cast<uchar>(
                    middleShade + 0.5F + (std::abs(*value * gain) <= middleShade + 0.4F ? *value * gain : 0));
        return image;
    }

    Readout readoutAt(const MapsData::Map& map, const QRectF& place) const {
        const QPointF within = (*pointer_ - place.topLeft()) * data().width / place.width();
        const int x = std::clamp(int(within.x()), 0, data().width - 1);
        const int y = std::clamp(int(within.y()), 0, data().height - 1);
        return {linePreview(map.name),
                {{Theme::colors().muted, QString("x %1, y %2").arg(x).arg(y),
                  readingText(map.values[size_t(y) * data().width + x])}}};
    }

    Legend* legend_;
    std::shared_ptr<const ViewData> view_;
    float least_ = 0;
    float greatest_ = 0;
    std::optional<QPoint> pointer_;
};

} // namespace

ViewBody mapsBody(Legend* legend) {
    auto* maps = new Maps(legend);
    maps->setObjectName("featureMaps");
    return {maps, [maps](std::shared_ptr<const ViewData> view) { maps->showView(std::move(view)); }};
}

} // namespace millrace
