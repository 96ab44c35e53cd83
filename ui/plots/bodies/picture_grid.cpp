#include "ui/plots/bodies/picture_grid.h"

#include "ui/theme/theme.h"

#include <algorithm>

namespace millrace {

std::vector<QRectF> placePictures(const QRectF& area, int count, const QSizeF& shape, double caption) {
    constexpr double gap = spacing::tiny;
    const auto linesFor = [count](int columns) { return (count + columns - 1) / columns; };
    QSizeF size(1, 1);
    int columns = std::max(count, 1);
    for (int tried = 1; tried <= count; ++tried) {
        const QSizeF cell((area.width() + gap) / tried - gap,
                          (area.height() + gap) / linesFor(tried) - gap - caption);
        if (const QSizeF fitted = shape.scaled(cell, Qt::KeepAspectRatio);
            !cell.isEmpty() && fitted.width() > size.width()) {
            size = fitted;
            columns = tried;
        }
    }
    const QSizeF pitch = size + QSizeF(gap, gap + caption);
    const QPointF corner =
        area.center() - QPointF(columns * pitch.width() - gap, linesFor(columns) * pitch.height() - gap) / 2;
    std::vector<QRectF> places;
    for (int index = 0; index < count; ++index) {
        const int line = index / columns;
        places.emplace_back(
            (corner + QPointF(index % columns * pitch.width(), line * pitch.height())).toPoint(), size);
    }
    return places;
}

} // namespace millrace
