#include "ui/browser/detail/picture_view.h"

#include "pipeline/images/picture.h"
#include "ui/browser/preview.h"
#include "ui/plots/bodies/picture_grid.h"
#include "ui/theme/theme.h"

#include <QPainter>

namespace millrace {
namespace {

/// No pane is larger, and painting scales what is left.
constexpr int mostSide = 1'600;

std::optional<Datum> firstPicture(Datum value) {
    if (value.kind() == DatumKind::String || value.kind() == DatumKind::Bytes)
        return EncodedPicture::recognises(value.text()) ? std::optional(value) : std::nullopt;
    if (value.kind() == DatumKind::List || value.kind() == DatumKind::Object)
        for (const Datum inner : value)
            if (const auto found = firstPicture(inner))
                return found;
    return std::nullopt;
}

} // namespace

PictureView::PictureView() {
    setObjectName("picturePreview");
    setAccessibleName(tr("The message's image"));
    hide();
}

void PictureView::showMessage(const std::shared_ptr<const DecodedMessage>& message) {
    decoding_.cancel();
    const auto found = message ? firstPicture(message->value.reading.root) : std::nullopt;
    setVisible(found.has_value());
    showPicture({}, {});
    if (!found)
        return;
    // The work holds the message, which owns what was found.
    const Errand::Work decode = [this, message, found](const std::stop_token&) -> Errand::Finish {
        const EncodedPicture picture(found->text());
        std::vector<uchar> pixels(picture.pixelBytes());
        picture.decodeInto(pixels.data());
        QImage image = QImage(pixels.data(), picture.width(), picture.height(),
                              qsizetype{3} * picture.width(), QImage::Format_RGB888)
                           .convertToFormat(QImage::Format_RGB32);
        if (std::max(image.width(), image.height()) > mostSide)
            image = image.scaled(mostSide, mostSide, Qt::KeepAspectRatio, Qt::SmoothTransformation);
        const QString caption =
            (found->key().empty() ? "" : linePreview(found->key()) + ": ") +
            QString("%1, %2 × %3").arg(picture.format()).arg(picture.width()).arg(picture.height());
        return [this, image, caption] { showPicture(image, caption); };
    };
    decoding_.start(decode, [this](const QString& cause) { showPicture({}, cause); });
}

void PictureView::showPicture(QImage image, const QString& caption) {
    image_ = std::move(image);
    setAccessibleDescription(caption);
    update();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(Theme::font(TextStyle::Small));
    painter.setPen(image_.isNull() ? Theme::colors().warning : Theme::colors().muted);
    const QRect area = rect().marginsRemoved({spacing::medium, spacing::tiny, spacing::medium, 0});
    if (image_.isNull())
        return painter.drawText(area, Qt::AlignCenter | Qt::TextWordWrap, accessibleDescription());
    const QRectF place = placePictures(area, 1, image_.size(), spacing::row)[0];
    painter.setRenderHint(QPainter::SmoothPixmapTransform, place.width() < 4.0 * image_.width());
    painter.drawImage(place, image_);
    painter.drawText(QRectF(area.left(), place.bottom(), area.width(), spacing::row), Qt::AlignCenter,
                     accessibleDescription());
}

} // namespace millrace
