#include "ui/plots/tiles/tile_sheet.h"

namespace millrace {
namespace {

constexpr int settlingMillis = 400;

/// A splitter hands out room in proportion, but only among sizes that are above its parts' least.
QList<int> scaled(QList<int> sizes) {
    for (int& size : sizes)
        size *= 100;
    return sizes;
}

} // namespace

TileSheet::TileSheet() : QSplitter(Qt::Vertical) {
    prepare(this);
    settling_.setSingleShot(true);
    connect(&settling_, &QTimer::timeout, this, &TileSheet::resized);
}

void TileSheet::prepare(QSplitter* splitter) {
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    connect(splitter, &QSplitter::splitterMoved, this, [this] { settling_.start(settlingMillis); });
}

void TileSheet::arrange(const TileLayout& layout, const std::map<std::string, QWidget*>& tiles) {
    layout_ = layout;
    while (count() < std::ssize(layout.rows)) {
        auto* added = new QSplitter;
        prepare(added);
        addWidget(added);
    }
    for (int index = 0; index < std::ssize(layout.rows); ++index)
        for (int column = 0; const TileLayout::Tile& tile : layout.rows[index].tiles)
            row(index)->insertWidget(column++, tiles.at(tile.id));
    while (count() > std::ssize(layout.rows))
        delete widget(count() - 1);
    QList<int> heights;
    for (int index = 0; index < count(); ++index) {
        QList<int> widths;
        for (const TileLayout::Tile& tile : layout.rows[index].tiles)
            widths << tile.width;
        row(index)->setSizes(scaled(widths));
        heights << layout.rows[index].height;
    }
    setSizes(scaled(heights));
}

TileLayout TileSheet::current() const {
    TileLayout layout = layout_;
    for (int index = 0; index < count(); ++index) {
        layout.rows[index].height = row(index)->height();
        for (int column = 0; column < row(index)->count(); ++column)
            layout.rows[index].tiles[column].width = row(index)->widget(column)->width();
    }
    return layout;
}

void TileSheet::showOnly(const std::string& id) {
    for (int index = 0; index < count(); ++index) {
        bool any = false;
        for (int column = 0; column < row(index)->count(); ++column) {
            const bool shown = id.empty() || layout_.rows[index].tiles[column].id == id;
            row(index)->widget(column)->setVisible(shown);
            any = any || shown;
        }
        row(index)->setVisible(any);
    }
}

} // namespace millrace
