#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/view/view_plan.h"
#include "pipeline/text/text.h"

#include <algorithm>
#include <array>
#include <deque>

namespace millrace::stages {
namespace {

constexpr size_t mostTablesHeld = 64;

struct TableState : ViewState {
    std::deque<Table>
        recent; ///< With exact counts. The oldest is the only one that may be more than is shown.
    int64_t recentRows = 0;
    int64_t totalRows = 0;
    double shareTotal = 0;
};

class TablePlan final : public ViewPlan<TableState> {
public:
    explicit TablePlan(Planning& planning)
        : fields_(planning.input().columns), limit_(planning.integer("rows", 1, 10'000)) {
        if (planning.has("columns"))
            fields_ = planning.columns("columns", planning.scope());
        else
            planning.readAllColumns();
        setLabels(planning,
                  !planning.input().snapshots                  ? "Latest rows"
                  : planning.input().computed.contains("rank") ? "Ranking"
                                                               : "Totals",
                  "");
        terms.rowKeys = planning.input().identity;
        if (planning.has("sort")) {
            std::string name = planning.text("sort");
            descending_ = lowerCase(name).ends_with(" desc");
            if (descending_ || lowerCase(name).ends_with(" asc"))
                name.erase(name.find_last_not_of(' ', name.rfind(' ')) + 1);
            sortBy_ = shownColumn(planning, "sort", name);
        }
        if (planning.has("share"))
            shareOf_ = shownColumn(planning, "share", planning.text("share"));
        if (shareOf_ >= 0 && !isNumber(fields_[shareOf_].type) && fields_[shareOf_].type != Type::Null)
            planning.fail("share", "Only a column of numbers has shares.");
    }

private:
    /// -1 for a field that may yet appear.
    int shownColumn(const Planning& planning, const std::string& param, const std::string& name) const {
        const auto found = std::ranges::find_if(
            fields_, [&](const Field& field) { return field.name == name || quoteName(field.name) == name; });
        if (found != fields_.end() && found->type >= Type::List)
            planning.fail(param, "A list or a tensor has no order and no sum.");
        if (found == fields_.end() && (!planning.input().messages || planning.has("columns")))
            planning.fail(param, "The table has no column " + name + ".");
        return found == fields_.end() ? -1 : static_cast<int>(found - fields_.begin());
    }

    Table sorted(Device& device, const Table& table) const {
        return sortBy_ < 0 ? table : device.sort(table, std::array{SortKey{sortBy_, descending_}});
    }

    void add(TableState& state, const Table& rows, Device& device) const override {
        const int32_t count = device.count(rows.rows);
        if (count == 0)
            return;
        state.recent.push_back({{count}, rows.columns});
        state.recentRows += count;
        state.totalRows += count;
        if (const Column* shared = shareOf_ < 0 ? nullptr : rows.find(fields_[shareOf_].name))
            state.shareTotal += sumOf(device, rows, *shared);
        while (state.recentRows - state.recent.front().rows.capacity >= limit_) {
            state.recentRows -= state.recent.front().rows.capacity;
            state.recent.pop_front();
        }
        if (state.recent.size() > mostTablesHeld)
            compact(state, device);
    }

    /// Leaves one table, of the rows that are shown.
    void compact(TableState& state, Device& device) const {
        std::vector<Table> parts;
        for (const Table& table : state.recent) {
            Table part{table.rows};
            for (const Field& field : fields_) {
                const Column* column = table.find(field.name);
                part.columns.push_back(column != nullptr ? *column : Column{field.name});
            }
            part = widen(device, withNulls(device, std::move(part)), fields_);
            const std::vector excess{integerExpr(state.recentRows - limit_)};
            parts.push_back(takesSnapshots() ? head(device, sorted(device, part), limit_)
                            : parts.empty()  ? where(device, part, buildExpr("$row >= $0", excess))
                                             : part);
        }
        state.recent = {device.concat(parts)};
        state.recentRows = state.recent.front().rows.capacity;
    }

    /// Fills in the columns that had not appeared yet when the rows came.
    static Table withNulls(Device& device, Table table) {
        for (Column& column : table.columns)
            if (!column.values)
                column = renamed(compute(device, {table.rows}, Expr::constant(Value::null())), column.name);
        return table;
    }

    decltype(ViewData::content) draw(TableState& state, Device& device) const override {
        state.note = formatCount(state.totalRows) + (state.totalRows == 1 ? " row" : " rows");
        TableData data{.totalRows = state.totalRows,
                       .snapshot = takesSnapshots(),
                       .sortedBy = sortBy_,
                       .descending = descending_};
        for (const Field& field : fields_)
            data.rows.columns.emplace_back(field.name, field.type);
        if (!state.recent.empty()) {
            compact(state, device);
            data.rows = device.download(takesSnapshots() ? state.recent.front()
                                                         : sorted(device, state.recent.front()));
        }
        if (shareOf_ >= 0)
            addShares(data, state.shareTotal);
        return data;
    }

    void addShares(TableData& data, double total) const {
        const HostColumn& values = data.rows.columns[shareOf_];
        HostColumn shares("% of " + values.name, Type::Float64);
        for (int32_t row = 0; row < data.rows.rows; ++row) {
            if (values.isNull(row) || total == 0)
                shares.appendNull();
            else
                shares.appendReal(100 *
                                  (values.type == Type::Int64 ? static_cast<double>(values.integer(row))
                                                              : values.real(row)) /
                                  total);
        }
        data.shareColumn = static_cast<int>(data.rows.columns.size());
        data.rows.columns.push_back(std::move(shares));
    }

    std::vector<Field> fields_;
    int64_t limit_;
    int sortBy_ = -1;
    bool descending_ = false;
    int shareOf_ = -1;
};

} // namespace

StageType table() {
    return {
        .name = "table",
        .title = "Table",
        .category = Category::View,
        .rank = 3,
        .summary = "Shows the latest rows.",
        .help = "Below a Group it shows the first rows of the latest totals.",
        .output = Output::None,
        .params =
            {
                {.name = "columns",
                 .label = "Columns",
                 .kind = ParamKind::Columns,
                 .help = "The columns to show. Naming few saves decoding the others.",
                 .example = "all columns"},
                {.name = "rows",
                 .label = "Rows",
                 .kind = ParamKind::Integer,
                 .help = "The most rows to show.",
                 .fallback = "200"},
                {.name = "sort",
                 .label = "Sort",
                 .help = "A column, and desc for the largest first. Totals are sorted before the first are "
                         "taken; of a stream, the latest rows are sorted. A click on a heading sets it.",
                 .example = "as they come",
                 .cosmetic = true},
                {.name = "share",
                 .label = "Share of",
                 .help = "A column of numbers. Each row shows its share of the total of all rows.",
                 .example = "none"},
                titleParam(),
            },
        .example = {{"columns", TextList{"sensor", "temp", "_offset"}}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("columns").empty() ? "all columns" : spec.text("columns");
            },
        .plan = [](Planning& planning) { return std::make_shared<TablePlan>(planning); },
    };
}

} // namespace millrace::stages
