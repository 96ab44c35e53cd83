#pragma once

#include "pipeline/graph/pipeline.h"

#include <Qt>

namespace millrace {

/// Where the views' tiles lie: rows of tiles, each with its share of the room.
struct TileLayout {
    struct Tile {
        std::string id;
        int width = 0;
    };
    struct Row {
        std::vector<Tile> tiles;
        int height = 0;
    };

    std::vector<Row> rows;

    /// The ids, row by row.
    std::vector<TextList> ids() const;
    /// Puts a tile at that side of another: beside it, or in a new row.
    void dock(const std::string& id, const std::string& target, Qt::Edge side);
    /// Moves a tile one place that way. Past the first or last row it gets a row of its own.
    void nudge(const std::string& id, Qt::Edge side);
    /// Each tile's place, as JSON for its stage's key `tileKey`.
    std::map<std::string, std::string> places() const;
};

constexpr auto tileKey = "tile";

/// By the places that the stages have. Those with none follow in even rows of at most `columns`.
TileLayout layoutOf(const std::vector<StageSpec>& views, int columns);

} // namespace millrace
