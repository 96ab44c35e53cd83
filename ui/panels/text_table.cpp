#include "ui/panels/text_table.h"

#include "ui/panels/labels.h"
#include "ui/theme/large_type.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace millrace {
namespace {

constexpr int longestCell = 300;
constexpr int longestToolTip = 1500;
constexpr int widestColumn = 340;
/// As the style sheet gives the headings.
constexpr QMargins cellMargins(3, 0, 12, 0);

QVariant alignmentOf(const TextRows::Column& column) {
    return static_cast<int>((column.alignRight ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

/// Much cheaper than the style's own drawing, which lays out each text three times.
class CellPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, Theme::colors().selection);
        const QRect room = option.rect.adjusted(cellMargins.left(), 0, -cellMargins.right(), 0);
        painter->setFont(option.font);
        painter->setPen(Theme::colors().text);
        painter->drawText(
            room, index.data(Qt::TextAlignmentRole).toInt(),
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, room.width()));
    }
};

QString oneLine(QString text) {
    for (QChar& character : text)
        if (character.category() == QChar::Other_Control || character.isSpace())
            character = ' ';
    return text;
}

} // namespace

void TextTableModel::setRows(TextRows rows) {
    const int before = rows_.count;
    const int after = rows.count;
    if (rows.columns != rows_.columns) {
        beginResetModel();
        rows_ = std::move(rows);
        endResetModel();
        return;
    }
    // The rows that stay change first, because views expect them to be the same across an insertion.
    const int kept = std::min(before, after);
    if (after < before) {
        beginRemoveRows({}, after, before - 1);
        rows_.count = after;
        endRemoveRows();
    }
    rows_.cell = std::move(rows.cell);
    rows_.identify = std::move(rows.identify);
    if (kept > 0 && columnCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(kept - 1, columnCount() - 1));
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        rows_.count = after;
        endInsertRows();
    }
}

int TextTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows_.count;
}

int TextTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.columns.size());
}

QVariant TextTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const auto text = [&] { return rows_.cell(index.row(), index.column()); };
    switch (role) {
    case Qt::DisplayRole: return oneLine(text().left(longestCell));
    case Qt::EditRole: return text();
    case Qt::ToolTipRole: return plainToolTip(text().left(longestToolTip));
    case Qt::TextAlignmentRole: return alignmentOf(rows_.columns[index.column()]);
    default: return {};
    }
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    switch (role) {
    case Qt::DisplayRole: return rows_.columns[section].title;
    case Qt::TextAlignmentRole: return alignmentOf(rows_.columns[section]);
    case Qt::FontRole: return Theme::font(TextStyle::Small);
    default: return {};
    }
}

TextTable::TextTable() : model_(new TextTableModel(this)) {
    QTableView::setModel(model_);
    setItemDelegate(new CellPainter(this));
    setFont(Theme::font(TextStyle::Code));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setAlternatingRowColors(true);
    setTabKeyNavigation(false);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(fontMetrics().height());
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + spacing::tiny + 2);
    horizontalHeader()->setDefaultSectionSize(spacing::large);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSectionsClickable(false);

    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!isHeld() && waiting_)
            setRows(std::move(*waiting_));
        Q_EMIT heldChanged();
    });
    connect(&Theme::instance(), &Theme::changed, this, &TextTable::widenColumns);
}

void TextTable::setRows(TextRows rows) {
    if (isHeld() && rows.count > 0) {
        waiting_ = std::move(rows);
        return;
    }
    waiting_.reset();
    clearSelection();
    model_->setRows(std::move(rows));
    widenColumns();
}

// Columns only ever grow, so that a live table does not jitter.
void TextTable::widenColumns() {
    constexpr int sampledRows = 12;
    const int letter = fontMetrics().horizontalAdvance('0') + 1;
    for (int column = 0; column < model_->columnCount(); ++column) {
        qsizetype letters = model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().size();
        for (int row = 0; row < std::min(sampledRows, model_->rowCount()); ++row)
            letters = std::max(letters, model_->index(row, column).data().toString().size());
        // A column that takes whatever room is left asks for little, to spare the table a scroll bar.
        const bool stretches =
            column == model_->columnCount() - 1 && horizontalHeader()->stretchLastSection();
        const int wanted = std::min<int>(typeSize(stretches ? widestColumn / 3 : widestColumn),
                                         letters * letter + cellMargins.left() + cellMargins.right());
        if (wanted > columnWidth(column))
            setColumnWidth(column, wanted);
    }
}

void TextTable::copySelection() const {
    QModelIndexList rows = selectionModel()->selectedRows();
    std::sort(rows.begin(), rows.end());
    QStringList lines;
    for (const QModelIndex& row : rows) {
        QStringList cells;
        for (int column = 0; column < model_->columnCount(); ++column)
            cells << row.siblingAtColumn(column).data(Qt::EditRole).toString();
        lines << cells.join('\t');
    }
    QGuiApplication::clipboard()->setText(lines.join('\n'));
}

void TextTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy) && isHeld())
        copySelection();
    else if (event->key() == Qt::Key_Escape)
        clearSelection();
    else
        QTableView::keyPressEvent(event);
}

} // namespace millrace
