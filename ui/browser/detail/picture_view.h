#pragma once

#include "ui/browser/detail/decoded_message.h"
#include "ui/browser/errand.h"

#include <QImage>
#include <QWidget>

namespace millrace {

/// The first JPEG or PNG of a message: the whole value, or a field in bytes or base64. Hidden if it has none.
class PictureView : public QWidget {
    Q_OBJECT

public:
    PictureView();

    /// May be null. It is decoded on another thread.
    void showMessage(const std::shared_ptr<const DecodedMessage>& message);
    const QImage& image() const { return image_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showPicture(QImage image, const QString& caption);

    QImage image_;
    Errand decoding_;
};

} // namespace millrace
