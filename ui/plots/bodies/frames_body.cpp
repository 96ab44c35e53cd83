#include "ui/browser/preview.h"
#include "ui/plots/bodies/picture_grid.h"
#include "ui/plots/legend.h"
#include "ui/plots/view_body.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <cmath>
#include <map>

namespace millrace {
namespace {

/// A picture does not follow the theme, so what is drawn on it has the bright colours in both.
const Colors& overlayColors() {
    static const Colors colors = darkColors();
    return colors;
}

void paintTag(QPainter& painter, const QString& text, QPointF bottomLeft, const QRectF& within,
              const QColor& color) {
    const QFontMetricsF metrics(painter.font());
    const QString shown = metrics.elidedText(text, Qt::ElideRight, within.width() - spacing::small);
    QRectF tag(0, 0, metrics.horizontalAdvance(shown) + spacing::small - 2, metrics.height());
    tag.moveBottomLeft({std::max(within.left(), std::min(bottomLeft.x(), within.right() - tag.width())),
                        std::max(bottomLeft.y(), within.top() + tag.height())});
    painter.fillRect(tag, color);
    painter.setPen(overlayColors().canvas);
    painter.drawText(tag, Qt::AlignCenter, shown);
}

void paintBoxes(QPainter& painter, const FramesData::Frame& frame, const QRectF& place) {
    const double scale = place.width() / frame.width;
    // The best last, so that its label lies on top.
    for (auto box = frame.boxes.rbegin(); box != frame.boxes.rend(); ++box) {
        const QRectF outline(place.topLeft() + scale * QPointF(box->left, box->top),
                             place.topLeft() + scale * QPointF(box->right, box->bottom));
        const QColor color = overlayColors().series(box->kind);
        painter.setPen(QPen(color, 1.5));
        painter.drawRect(outline);
        // On a small picture, scores would hide more than they tell.
        const bool roomy = outline.width() > spacing::large * 2.5 && std::isfinite(box->score);
        paintTag(painter, linePreview(box->label) + (roomy ? QString(" %1").arg(box->score, 0, 'f', 2) : ""),
                 outline.topLeft() - QPointF(0.75, 0), place, color);
    }
}

class Frames : public QWidget {
public:
    explicit Frames(Legend* legend) : legend_(legend) {}

    void showView(std::shared_ptr<const ViewData> view) {
        view_ = std::move(view);
        std::map<QString, int> counts;
        for (const FramesData::Frame& frame : data().frames)
            for (const FramesData::Box& box : frame.boxes)
                ++counts[linePreview(box.label)];
        QStringList parts;
        for (const auto& [label, count] : counts)
            parts << QString("%1 %2").arg(count).arg(label);
        if (data().hiddenFrames > 0)
            parts << Legend::tr("%1 more keys are not shown").arg(data().hiddenFrames);
        legend_->setContent({}, parts.join(" · "));
        setAccessibleDescription(parts.join(", "));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const std::vector<FramesData::Frame>& frames = data().frames;
        const auto sized =
            std::ranges::find_if(frames, [](const FramesData::Frame& frame) { return frame.width > 0; });
        QPainter painter(this);
        painter.setFont(Theme::font(TextStyle::Caption));
        const int caption = frames[0].key.empty() ? 0 : painter.fontMetrics().height() + 2;
        const std::vector<QRectF> places = placePictures(
            rect().marginsRemoved({spacing::small, 0, spacing::small, 0}), static_cast<int>(frames.size()),
            sized != frames.end() ? QSizeF(sized->width, sized->height) : QSizeF(16, 9), caption);
        for (size_t index = 0; index < frames.size(); ++index) {
            const QRectF& cell = places[index];
            painter.setPen(Theme::colors().muted);
            painter.drawText(QRectF(cell.left(), cell.bottom(), cell.width(), caption), Qt::AlignCenter,
                             linePreview(frames[index].key));
            paintFrame(painter, frames[index], cell);
        }
    }

private:
    const FramesData& data() const { return std::get<FramesData>(view_->content); }

    static void paintFrame(QPainter& painter, const FramesData::Frame& frame, const QRectF& cell) {
        if (frame.width == 0) {
            painter.setPen(Theme::colors().warning);
            painter.drawText(cell, Qt::AlignCenter | Qt::TextWordWrap, linePreview(frame.caption));
            return;
        }
        QRectF place({}, QSizeF(frame.width, frame.height).scaled(cell.size(), Qt::KeepAspectRatio));
        place.moveCenter(cell.center());
        // A tiny picture shows its pixels.
        painter.setRenderHint(QPainter::SmoothPixmapTransform, place.width() < 4.0 * frame.width);
        painter.drawImage(place, QImage(reinterpret_cast<const uchar*>(frame.pixels.data()), frame.width,
                                        frame.height, qsizetype{3} * frame.width, QImage::Format_RGB888));
        painter.setRenderHint(QPainter::Antialiasing);
        paintBoxes(painter, frame, place);
        if (!frame.caption.empty())
            paintTag(painter, linePreview(frame.caption), place.bottomLeft(), place, overlayColors().text);
    }

    Legend* legend_;
    std::shared_ptr<const ViewData> view_;
};

} // namespace

ViewBody framesBody(Legend* legend) {
    auto* frames = new Frames(legend);
    frames->setObjectName("frames");
    return {frames, [frames](std::shared_ptr<const ViewData> view) { frames->showView(std::move(view)); }};
}

} // namespace millrace
