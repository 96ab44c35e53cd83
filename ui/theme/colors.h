#pragma once

#include "pipeline/graph/stage_type.h"

#include <QColor>

#include <array>

namespace millrace {

/// Every colour that the window uses.
struct Colors {
    bool dark = true;

    QColor canvas;    ///< The lowest surface.
    QColor panel;     ///< Bars, side panels and plots.
    QColor raised;    ///< Nodes, fields, buttons and menus.
    QColor stripe;    ///< Every other row of a table.
    QColor hover;     ///< Behind what the pointer is over.
    QColor selection; ///< Behind a chosen row.
    QColor border;    ///< Around what is raised.
    QColor divider;   ///< Between panels.
    QColor grid;      ///< The lines of a plot and the dots of the canvas.

    QColor text;
    QColor muted; ///< Labels and secondary text.
    QColor faint; ///< Placeholders and what is disabled.

    QColor accent;
    QColor onAccent; ///< Text on `accent` or `success`.
    QColor success;
    QColor warning;
    QColor error;

    std::array<QColor, 6> categories; ///< In the order of Category.
    /// Differ in lightness as well as hue, so that they stay apart for colour-blind readers.
    std::array<QColor, 8> seriesColors;

    QColor category(Category category) const { return categories.at(static_cast<size_t>(category)); }
    /// From few at 0 to many at 1. It goes by lightness, away from the panel's.
    QColor density(double share) const;
    /// Repeats after eight.
    QColor series(size_t index) const { return seriesColors.at(index % seriesColors.size()); }
};

Colors darkColors();
Colors lightColors();

/// `color` at an opacity from 0 to 1, for badges and glows.
QColor withAlpha(QColor color, float alpha);

} // namespace millrace
