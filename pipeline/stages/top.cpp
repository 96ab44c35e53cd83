#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/state/held_rows.h"
#include "pipeline/stages/state/keys.h"
#include "pipeline/stages/view/view_plan.h"
#include "pipeline/text/text.h"

#include <algorithm>
#include <utility>

namespace millrace::stages {
namespace {

/// New rows are only collected until they outweigh the leaders, so the cost a row stays constant.
constexpr int64_t leastRowsToRank = 32'768;

struct TopState : StageState {
    HeldRows rows; ///< The leaders, and then the rows since.
    int64_t leaders = 0;
    bool changed = false;
};

class TopPlan final : public StatefulPlan<TopState> {
public:
    explicit TopPlan(Planning& planning)
        : input_(planning.input()), keys_(planning, "by"), limit_(planning),
          count_(planning.integer("n", 1, 1'000'000)), largest_(planning.text("order") == "largest") {
        const Expr value = planning.expression("value").expr;
        if (typeOf(value, planning.scope()) >= Type::List)
            planning.fail("value", "A list or a tensor has no order.");
        value_ = Projection({{"v", value}}, planning.scope());
        reads_ = planning.reads();
        output = input_;
        output.snapshots = true;
        output.counts.clear();
        make({"rank", Type::Int64});
        passesColumns = dependsOnOrder = true;
        holdsRows = !input_.snapshots;
    }

private:
    void step(TopState& state, Batch& batch, const StageContext& context) const override {
        Device& device = context.device;
        Needs needs = reads_;
        needs.add(context.wanted);
        const std::vector<Field> fields = neededFields(input_, needs);
        const bool arrived = batch.rows.has_value();
        if (arrived && input_.snapshots)
            state.rows = {};
        if (arrived)
            state.rows.add(device, conform(device, *batch.rows, fields));
        batch.rows.reset();
        state.changed = state.changed || arrived;

        const bool wanted = state.changed ? batch.refresh || batch.eager : batch.refresh && batch.again;
        const bool due = input_.snapshots ? arrived : wanted || batch.finished;
        if (!due && state.rows.size() - state.leaders < std::max(leastRowsToRank, state.leaders))
            return;
        Table leaders = ranked(state.rows.take(device, fields), device);
        state.rows.add(device, columnsOf(leaders, 0, fields.size()));
        state.leaders = state.rows.size();
        limit_.check(state.leaders, "rows", "Choose a lower n or a key with fewer values");
        if (!due)
            return;
        const Column rank = leaders.columns.back();
        leaders.columns.pop_back();
        putColumn(leaders, rank);
        batch.rows = std::move(leaders);
        if (!input_.snapshots)
            batch.repeated = !state.changed && !batch.finished;
        state.changed = false;
    }

    /// The best of each key, in order of key and rank, with the rank as one more column.
    Table ranked(const Table& rows, Device& device) const {
        Table order = keys_.of(device, rows);
        const size_t keys = order.columns.size();
        order.columns.push_back(value_.run(device, rows).columns[0]);
        order.columns.push_back(renamed(compute(device, rows, "$row"), "place"));
        std::vector<SortKey> by;
        for (size_t index = 0; index <= keys; ++index)
            by.push_back({static_cast<int>(index), index == keys && largest_});
        order = device.sort(where(device, order, "v is not null"), by);

        const auto dictionary = device.makeDictionary(fieldsOf(columnsOf(order, 0, keys)));
        const Column ids = dictionary->encode(columnsOf(order, 0, keys));
        const Column rank =
            device.makeScan({Scan::Total})
                ->run(ids, nullptr, compute(device, order, "1"), order.rows, dictionary->size());
        const Table best =
            compact(device, where(device, {order.rows, {order.columns.back(), renamed(rank, "rank")}},
                                  "rank <= $0", {count_}));
        Table leaders = device.gather(rows, best.columns[0], best.rows);
        leaders.columns.push_back(best.columns[1]);
        return leaders;
    }

    void describe(TopState& state, StageStatus& status) const override {
        status.note =
            formatCount(static_cast<double>(state.leaders)) + (state.leaders == 1 ? " row" : " rows");
    }

    Shape input_;
    Keys keys_;
    Limit limit_;
    int64_t count_;
    bool largest_;
    Projection value_;
    Needs reads_;
};

std::string describe(const StageSpec& spec) {
    const std::string count = spec.text("n").empty() ? "10" : spec.text("n");
    return count + (spec.text("order") == "smallest" ? " smallest " : " largest ") + spec.text("value") +
           describeKeys(spec);
}

} // namespace

StageType top() {
    return {
        .name = "top",
        .title = "Top",
        .category = Category::Summarise,
        .rank = 3,
        .summary = "Keeps the rows with the largest or smallest values.",
        .help = "Gives a snapshot in order of key and rank, and adds rank, from 1. Below Group it ranks the "
                "latest "
                "totals, and otherwise all rows so far. Of equal values the earlier row wins, and nulls "
                "never do. "
                "For the leaders of each window, set by to window_start.",
        .output = Output::Snapshots,
        .params =
            {
                {.name = "value",
                 .label = "Value",
                 .kind = ParamKind::Expression,
                 .help = "What to rank by.",
                 .required = true,
                 .example = "temp"},
                {.name = "n",
                 .label = "Rows",
                 .kind = ParamKind::Integer,
                 .help = "How many to keep for each key.",
                 .fallback = "10"},
                {.name = "order",
                 .label = "Keep",
                 .kind = ParamKind::Choice,
                 .help = "Which end wins.",
                 .fallback = "largest",
                 .choices = {"largest", "smallest"}},
                keysParam("Columns or expressions. Each key has leaders of its own."),
                limitParam("rows of all keys together"),
            },
        .example = {{"value", "temp"}, {"n", "3"}, {"by", TextList{"site"}}},
        .describe = describe,
        .plan =
            [](Planning& planning) {
                proposeNumber(planning, "value");
                return std::make_shared<TopPlan>(planning);
            },
    };
}

} // namespace millrace::stages
