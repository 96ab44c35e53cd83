#include "ui/plots/tiles/tile_layout.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>

namespace millrace {
namespace {

constexpr int usualSize = 400;

using Row = TileLayout::Row;
using Tile = TileLayout::Tile;

/// The row, and the place in it. The row is past the end if there is no such tile.
std::pair<ptrdiff_t, ptrdiff_t> find(const std::vector<Row>& rows, const std::string& id) {
    for (ptrdiff_t row = 0; row < std::ssize(rows); ++row)
        if (const auto tile = std::ranges::find(rows[row].tiles, id, &Tile::id);
            tile != rows[row].tiles.end())
            return {row, tile - rows[row].tiles.begin()};
    return {std::ssize(rows), 0};
}

int sizeIn(const QJsonObject& place, const char* key) {
    return std::clamp(place[key].toInt(usualSize), 1, 100'000);
}

} // namespace

std::vector<TextList> TileLayout::ids() const {
    std::vector<TextList> all;
    for (const Row& row : rows) {
        TextList& names = all.emplace_back();
        for (const Tile& tile : row.tiles)
            names.push_back(tile.id);
    }
    return all;
}

void TileLayout::dock(const std::string& id, const std::string& target, Qt::Edge side) {
    const auto [fromRow, fromColumn] = find(rows, id);
    if (id == target || fromRow == std::ssize(rows) || find(rows, target).first == std::ssize(rows))
        return;
    rows[fromRow].tiles.erase(rows[fromRow].tiles.begin() + fromColumn);
    const auto [row, column] = find(rows, target);
    std::vector<Tile>& beside = rows[row].tiles;
    const Tile tile{id, beside[column].width};
    if (side == Qt::LeftEdge || side == Qt::RightEdge)
        beside.insert(beside.begin() + column + (side == Qt::RightEdge ? 1 : 0), tile);
    else
        rows.insert(rows.begin() + row + (side == Qt::BottomEdge ? 1 : 0), Row{{tile}, rows[row].height});
    std::erase_if(rows, [](const Row& left) { return left.tiles.empty(); });
}

void TileLayout::nudge(const std::string& id, Qt::Edge side) {
    const auto [row, column] = find(rows, id);
    if (row == std::ssize(rows))
        return;
    const TextList own = ids()[row];
    const ptrdiff_t way = side == Qt::LeftEdge || side == Qt::TopEdge ? -1 : 1;
    if (side == Qt::LeftEdge || side == Qt::RightEdge)
        dock(id, own[std::clamp<ptrdiff_t>(column + way, 0, std::ssize(own) - 1)], side);
    else if (row + way >= 0 && row + way < std::ssize(rows))
        dock(id, std::string(rows[row + way].tiles.back().id), Qt::RightEdge);
    else
        dock(id, column == 0 ? own.back() : own.front(), side);
}

std::map<std::string, std::string> TileLayout::places() const {
    std::map<std::string, std::string> all;
    for (int row = 0; row < std::ssize(rows); ++row)
        for (int column = 0; column < std::ssize(rows[row].tiles); ++column) {
            const Tile& tile = rows[row].tiles[column];
            const QJsonObject place{
                {"row", row}, {"column", column}, {"width", tile.width}, {"height", rows[row].height}};
            all[tile.id] = QJsonDocument(place).toJson(QJsonDocument::Compact).toStdString();
        }
    return all;
}

TileLayout layoutOf(const std::vector<StageSpec>& views, int columns) {
    std::multimap<std::pair<int, int>, Row> placed;
    std::vector<Tile> rest;
    for (const StageSpec& view : views) {
        const auto saved = view.extras.find(tileKey);
        const QJsonObject place = saved == view.extras.end()
                                      ? QJsonObject()
                                      : QJsonDocument::fromJson(saved->second.c_str()).object();
        if (place.contains("row"))
            placed.emplace(std::pair(place["row"].toInt(), place["column"].toInt()),
                           Row{{{view.id, sizeIn(place, "width")}}, sizeIn(place, "height")});
        else // Time needs width more than the other views do.
            rest.push_back({view.id, view.type == "time_series" || view.type == "heat_map" ? usualSize * 3 / 2
                                                                                           : usualSize});
    }
    TileLayout layout;
    std::optional<int> number;
    for (const auto& [place, alone] : placed) {
        if (std::exchange(number, place.first) != place.first)
            layout.rows.push_back(alone);
        else
            layout.rows.back().tiles.push_back(alone.tiles.front());
    }
    if (rest.empty())
        return layout;
    // Rows are as even as can be: four tiles where three fit make two and two.
    const auto most = static_cast<size_t>(std::max(1, columns));
    const size_t rows = (rest.size() + most - 1) / most;
    const size_t across = layout.rows.empty() ? (rest.size() + rows - 1) / rows : most;
    for (const Tile& tile : rest) {
        if (layout.rows.empty() || layout.rows.back().tiles.size() >= across)
            layout.rows.push_back({{}, layout.rows.empty() ? usualSize : layout.rows.back().height});
        layout.rows.back().tiles.push_back(tile);
    }
    return layout;
}

} // namespace millrace
