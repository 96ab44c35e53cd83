#pragma once

#include "ui/plots/tiles/tile_layout.h"

#include <QSplitter>
#include <QTimer>

namespace millrace {

/// Lays widgets out as a TileLayout says, with dividers that can be dragged.
class TileSheet : public QSplitter {
    Q_OBJECT

public:
    TileSheet();

    /// `tiles` has a widget for each id, which the sheet then owns until it is deleted.
    void arrange(const TileLayout& layout, const std::map<std::string, QWidget*>& tiles);
    /// With the sizes that the tiles have now.
    TileLayout current() const;
    /// An empty id shows them all.
    void showOnly(const std::string& id);

Q_SIGNALS:
    /// Once a divider has come to rest.
    void resized();

private:
    QSplitter* row(int index) const { return static_cast<QSplitter*>(widget(index)); }
    void prepare(QSplitter* splitter);

    TileLayout layout_;
    QTimer settling_;
};

} // namespace millrace
