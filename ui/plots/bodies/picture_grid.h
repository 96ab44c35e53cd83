#pragma once

#include <QRectF>

#include <vector>

namespace millrace {

/// Places `count` pictures of one shape in `area`, in rows and as large as they can be. Each has `caption`
/// pixels free beneath it.
std::vector<QRectF> placePictures(const QRectF& area, int count, const QSizeF& shape, double caption);

} // namespace millrace
