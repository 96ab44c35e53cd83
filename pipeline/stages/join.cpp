#include "pipeline/engine/run/catch_up.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/join/lookup.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace::stages {
namespace {

struct JoinState : StageState {
    Lookup::State table;
    CatchUp catchUp;
    bool loaded = false;
    // The stream, as it stands while the table loads.
    HeldRows waiting;
    std::vector<PartitionProgress> partitions;
    bool partial = false;
    bool finished = false;

    std::map<std::string, std::string> names; ///< What each column of the table was first given as.
    std::unique_ptr<Accumulator> matches;     ///< Counts the rows without a match, and then those with one.
};

class JoinPlan final : public StatefulPlan<JoinState> {
public:
    explicit JoinPlan(Planning& planning)
        : stream_(planning.input()), table_(*planning.inputs()[1]), lookup_(planning),
          reads_(planning.reads()), limit_(planning), drops_(planning.text("unmatched") == "drop") {
        output = stream_;
        // The table's columns are known only once it has shown a message, so until then no name is unknown.
        if (table_.unread() && !planning.has("select")) {
            output.partlyUnread = true;
            output.schema = output.schema ? output.schema : std::make_shared<const Schema>();
        }
        for (const Lookup::Added& column : lookup_.added())
            make(column.field);
        if (drops_)
            output.counts.clear();
        passesColumns = dependsOnOrder = true;
        // A live stream seldom waits here, and rebuilding could cost a table that history holds only in part.
        holdsRows = stream_.bounded;
    }

private:
    void step(JoinState& state, Batch& batch, const StageContext& context) const override {
        Device& device = context.device;
        const bool wasLoaded = state.loaded;
        if (const Batch* table = context.ports[1])
            fill(state, *table, device);
        const Batch* stream = context.ports[0];
        batch.rows = stream != nullptr ? stream->rows : std::nullopt;
        batch.partitions = stream != nullptr ? stream->partitions : std::span<const PartitionProgress>();
        batch.partial = stream != nullptr && stream->partial;
        batch.finished = stream != nullptr && stream->finished;
        batch.repeated = false;
        if (!wasLoaded)
            holdStream(state, batch, context);
        if (batch.rows)
            join(state, *batch.rows, context);
    }

    void fill(JoinState& state, const Batch& table, Device& device) const {
        if (table.rows && !table.repeated) {
            if (table_.snapshots)
                state.table = {};
            lookup_.put(state.table, *table.rows, device);
        }
        state.loaded = state.loaded || table.finished ||
                       (!table_.bounded && !table.partial && state.catchUp.take(table.partitions));
    }

    /// Shows nothing of the stream until the table has loaded, and then all that has come.
    void holdStream(JoinState& state, Batch& batch, const StageContext& context) const {
        Needs needs = reads_;
        needs.add(context.wanted);
        const std::vector<Field> fields = neededFields(stream_, needs);
        if (batch.rows)
            state.waiting.add(context.device, conform(context.device, *batch.rows, fields));
        if (!batch.partitions.empty()) {
            state.partitions.assign(batch.partitions.begin(), batch.partitions.end());
            state.partial = batch.partial;
        }
        state.finished = state.finished || batch.finished;
        batch.rows.reset();
        batch.partitions = state.loaded ? std::span(state.partitions) : std::span<PartitionProgress>();
        batch.partial = state.partial;
        batch.finished = state.loaded && state.finished;
        if (!state.loaded)
            limit_.check(state.waiting.size(), "rows that wait for the table to load", "Filter the stream");
        else if (state.waiting.size() > 0)
            batch.rows = state.waiting.take(context.device, fields);
    }

    void join(JoinState& state, Table& rows, const StageContext& context) const {
        Device& device = context.device;
        for (const Lookup::Added& column : lookup_.added())
            state.names.try_emplace(column.stored, column.field.name);
        Table found = lookup_.find(state.table, rows, context.wanted, device);
        const Column matched = renamed(found.columns.back(), "matched");
        found.columns.pop_back();
        if (!state.matches)
            state.matches = device.makeAccumulator(Reduction::Count, Type::Int64);
        state.matches->add(compute(device, {rows.rows, {matched}}, "cast(matched as bigint)"), nullptr,
                           rows.rows, 2);
        std::erase_if(rows.columns, [&](const Column& column) { return !context.wanted.has(column.name); });
        for (Column& column : found.columns)
            putColumn(rows, std::move(column));
        if (drops_)
            rows = device.filter(rows, matched);
    }

    void describe(JoinState& state, StageStatus& status) const override {
        const std::vector<Cell> counts = state.matches ? state.matches->save(2) : std::vector<Cell>(2);
        const auto matched = static_cast<int64_t>(counts[1].count);
        const auto joined = matched + static_cast<int64_t>(counts[0].count);
        const std::string keys = formatCount(state.table.size) + (state.table.size == 1 ? " key" : " keys");
        status.rowsIn = joined + state.waiting.size();
        status.note = !state.loaded ? "loading " + keys
                      : joined == 0 ? keys
                                    : fmt::format("{} · {}% match", keys, 100 * matched / joined);
        for (const Lookup::Added& column : lookup_.added())
            if (const auto first = state.names.find(column.stored);
                first != state.names.end() && first->second != column.field.name)
                status.diagnostics.push_back(
                    {.severity = Diagnostic::Severity::Warning,
                     .message = fmt::format("The stream has gained a field {0}, so the table's {0} is now "
                                            "{1}. List the table's columns in select to fix their names.",
                                            first->second, column.field.name),
                     .param = "select"});
        if (joined > 0 && matched == 0)
            status.diagnostics.push_back(
                {.severity = Diagnostic::Severity::Warning,
                 .message = fmt::format("None of {} rows has a match among the table's {}.", joined, keys),
                 .param = "on"});
    }

    Shape stream_;
    Shape table_;
    Lookup lookup_;
    Needs reads_; ///< By the lookup, so it comes after that.
    Limit limit_;
    bool drops_;
};

} // namespace

StageType join() {
    return {
        .name = "join",
        .title = "Join",
        .category = Category::Shape,
        .rank = 6,
        .summary = "Adds to each row the latest values for its key from a table.",
        .help = "The first input is the stream. The second, square one is the table: a topic, a file or a "
                "Group. It is "
                "loaded "
                "first, and a live one then keeps up. A tombstone removes its key, and null keys match "
                "nothing. A "
                "table's column whose name the stream has too gets table_ before it.",
        .inputs = 2,
        .tablePort = 1,
        .acceptsSnapshots = false,
        .output = Output::Rows,
        .params =
            {
                {.name = "on",
                 .label = "On",
                 .kind = ParamKind::Expressions,
                 .help = "Columns or expressions of the stream.",
                 .required = true,
                 .example = "sensor"},
                {.name = "key",
                 .label = "Table key",
                 .kind = ParamKind::Expressions,
                 .help = "What those must equal in the table, such as _key. Text matches a number in its "
                         "plain spelling: 7, not 07.",
                 .example = "the same names"},
                {.name = "select",
                 .label = "Take",
                 .kind = ParamKind::Expressions,
                 .help = "What to add from the table, each as: expression as name.",
                 .example = "all its columns"},
                {.name = "unmatched",
                 .label = "No match",
                 .kind = ParamKind::Choice,
                 .help = "Whether a row with no match goes on with nulls, as in a left join, or is dropped.",
                 .fallback = "keep",
                 .choices = {"keep", "drop"}},
                limitParam("keys in the table, and rows that wait for it to load"),
            },
        .example = {{"on", TextList{"sensor"}}},
        .describe =
            [](const StageSpec& spec) { return spec.text("on").empty() ? "" : "on " + spec.text("on"); },
        .plan =
            [](Planning& planning) {
                for (const Field& field : planning.inputs()[1]->columns)
                    if (field.type != Type::Float64 && planning.input().find(field.name) != nullptr) {
                        planning.propose("on", TextList{quoteName(field.name)});
                        break;
                    }
                return std::make_shared<JoinPlan>(planning);
            },
    };
}

} // namespace millrace::stages
