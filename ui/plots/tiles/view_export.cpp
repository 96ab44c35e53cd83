#include "ui/plots/tiles/view_export.h"

#include "pipeline/engine/view_rows.h"
#include "pipeline/files/replace_file.h"
#include "pipeline/formats/writing/row_writer.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QWidget>

namespace millrace {
namespace {

constexpr int pixelsForEach = 2;

void paintTile(QWidget& tile, const ViewBody& body, QPainter& painter) {
    QRegion region(tile.rect());
    const QRect plot(body.widget->mapTo(&tile, QPoint()), body.widget->size());
    tile.render(&painter, {}, body.plot != nullptr ? region - plot : region);
    if (body.plot == nullptr)
        return;
    QPicture picture;
    body.plot->print(picture);
    painter.drawPicture(plot.topLeft(), picture);
}

void writePng(QWidget& tile, const ViewBody& body, QIODevice& out) {
    QImage image(tile.size() * pixelsForEach, QImage::Format_RGB32);
    image.setDevicePixelRatio(pixelsForEach);
    QPainter painter(&image);
    paintTile(tile, body, painter);
    painter.end();
    image.save(&out, "PNG");
}

void writePdf(QWidget& tile, const ViewBody& body, QIODevice& out) {
    constexpr double pointsInAnInch = 72;
    QPdfWriter pdf(&out);
    pdf.setResolution(tile.logicalDpiX());
    pdf.setPageSize(QPageSize(QSizeF(tile.size()) * pointsInAnInch / tile.logicalDpiX(), QPageSize::Point, {},
                              QPageSize::ExactMatch));
    pdf.setPageMargins({});
    QPainter painter(&pdf);
    paintTile(tile, body, painter);
}

} // namespace

void exportView(QWidget& tile, const ViewBody& body, const ViewData& view, const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "csv" || suffix == "parquet") {
        const auto writer = suffix == "csv" ? makeCsvWriter(path.toStdString(), false, true)
                                            : makeParquetWriter(path.toStdString());
        writer->write(rowsOfView(view));
        return writer->close();
    }
    if (suffix != "png" && suffix != "pdf")
        throw std::runtime_error(QWidget::tr("A view is saved as .png, .pdf, .csv or .parquet, not as %1.")
                                     .arg(QFileInfo(path).fileName())
                                     .toStdString());
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    (suffix == "png" ? writePng : writePdf)(tile, body, bytes);
    replaceFile(path.toStdString(), [&](const WriteBytes& write) {
        write({bytes.data().data(), static_cast<size_t>(bytes.size())});
    });
}

} // namespace millrace
