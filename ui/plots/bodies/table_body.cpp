#include "pipeline/text/text.h"
#include "pipeline/trace/picks.h"
#include "ui/panels/figures.h"
#include "ui/panels/text_table.h"
#include "ui/plots/legend.h"
#include "ui/plots/view_body.h"

#include <QHeaderView>

namespace millrace {
namespace {

QString cellText(const HostColumn& column, int row) {
    // The shortest exact spelling of a mean has seventeen digits, which hide the ones that matter.
    if (column.type == Type::Float64 && !column.isNull(row))
        return QString::number(column.real(row), 'g', 10);
    return QString::fromStdString(formatValue(column.value(row)));
}

TextRows rowsOf(const std::shared_ptr<const ViewData>& view) {
    const auto& table = std::get<TableData>(view->content);
    TextRows rows{.count = table.rows.rows};
    for (const HostColumn& column : table.rows.columns)
        rows.columns.push_back({QString::fromStdString(column.name), isNumber(column.type)});
    if (table.sortedBy >= 0)
        rows.columns[table.sortedBy].title += table.descending ? " ↓" : " ↑";
    const auto stored = [&table](int row) {
        return table.snapshot || table.sortedBy >= 0 ? row : table.rows.rows - 1 - row;
    };
    rows.cell = [view, &table, stored](int row, int column) {
        const HostColumn& cells = table.rows.columns[column];
        return column == table.shareColumn && !cells.isNull(stored(row))
                   ? QString::number(cells.real(stored(row)), 'f', 1)
                   : cellText(cells, stored(row));
    };
    rows.identify = [view, stored](int row) { return rowCondition(*view, stored(row)); };
    return rows;
}

QString noteOn(const TableData& table) {
    const QString total = countText(table.totalRows);
    if (table.totalRows <= table.rows.rows)
        return table.totalRows == 1 ? Legend::tr("1 row") : Legend::tr("%1 rows").arg(total);
    return (table.snapshot ? Legend::tr("the first %1 of %2 rows") : Legend::tr("the latest %1 of %2 rows"))
        .arg(table.rows.rows)
        .arg(total);
}

/// A click on a heading sorts by it, largest first, then smallest first, and then not at all.
std::string nextSort(const TableData& table, int column) {
    const std::string& name = table.rows.columns[column].name;
    return table.sortedBy != column ? name + " desc" : table.descending ? name + " asc" : "";
}

} // namespace

ViewBody tableBody(Legend* legend) {
    auto* table = new TextTable;
    const auto shown = std::make_shared<std::shared_ptr<const ViewData>>();
    const auto data = [shown]() -> const TableData& { return std::get<TableData>((*shown)->content); };
    const auto showNote = [=] {
        legend->setContent({}, table->isHeld() ? TextTable::heldNote() : noteOn(data()));
    };
    QObject::connect(table, &TextTable::heldChanged, legend, showNote);
    const auto show = [=](const std::shared_ptr<const ViewData>& view) {
        *shown = view;
        TextRows rows = rowsOf(view);
        table->horizontalHeader()->setStretchLastSection(!rows.columns.empty() &&
                                                         !rows.columns.back().alignRight);
        table->setRows(std::move(rows));
        showNote();
    };
    const auto attach = [=](const ViewHooks& hooks) {
        table->setToolTip(Legend::tr("Double-click a row for its messages"));
        QObject::connect(table, &TextTable::activated, table,
                         [=](const QModelIndex& index) { hooks.pick(table->rows().identify(index.row())); });
        table->horizontalHeader()->setSectionsClickable(true);
        QObject::disconnect(table->horizontalHeader(), &QHeaderView::sectionPressed, table, nullptr);
        QObject::disconnect(table->horizontalHeader(), &QHeaderView::sectionEntered, table, nullptr);
        QObject::connect(table->horizontalHeader(), &QHeaderView::sectionClicked, table, [=](int column) {
            table->clearSelection();
            if (column != data().shareColumn && column < std::ssize(data().rows.columns))
                hooks.setParam("sort", nextSort(data(), column));
        });
    };
    return {table, show, attach};
}

} // namespace millrace
