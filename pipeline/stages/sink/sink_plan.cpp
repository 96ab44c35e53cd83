#include "pipeline/stages/sink/sink_plan.h"

#include "pipeline/text/tensor_text.h"
#include "pipeline/text/text.h"

#include <unordered_map>
#include <utility>

namespace millrace::stages {
namespace {

constexpr int64_t microsBetweenSnapshots = 1'000'000;

/// Every format writes a tensor as it would the list of its numbers.
HostColumn asLists(const HostColumn& tensors) {
    HostColumn lists(tensors.name, Type::List, tensors.rows);
    for (int32_t row = 0; row < tensors.rows; ++row)
        lists.append(tensors.isNull(row) ? Value::null() : Value::text(tensorJson(tensors.text(row))));
    return lists;
}

} // namespace

struct SinkPlan::State : StageState {
    std::unique_ptr<RowWriter> writer;
    std::optional<HostTable> snapshot; ///< The latest, if it is not written yet.
    int64_t snapshotWrittenAt = noTime;
    int64_t written = 0;
    bool closed = false;

    void write(const HostTable& table) {
        writer->write(table);
        written += table.rows;
    }
};

SinkPlan::SinkPlan(Planning& planning) : input_(planning.input()) {
    planning.readAllColumns();
    onHost = true;
}

std::unique_ptr<StageState> SinkPlan::makeState() const {
    return std::make_unique<State>();
}

void SinkPlan::process(StageState& anyState, Batch& batch, const StageContext& context) const {
    auto& state = static_cast<State&>(anyState);
    const std::optional<Table> rows = std::exchange(batch.rows, std::nullopt);
    if (state.closed || (!state.writer && batch.partitions.empty() && !batch.finished))
        return;
    std::optional<HostTable> table;
    if (rows && !input_.snapshots)
        table = fetch(*rows, context.device);
    else if (rows && !batch.repeated)
        state.snapshot = fetch(*rows, context.device);

    // A writer that has failed is not asked again.
    state.closed = true;
    if (!state.writer)
        state.writer = open(context);
    write(state, batch, table);
    if (batch.finished || batch.closing) {
        state.write(fetch({}, context.device));
        state.writer->close();
        return;
    }
    state.writer->poll();
    state.closed = false;
}

void SinkPlan::write(State& state, const Batch& batch, const std::optional<HostTable>& rows) const {
    if (rows)
        state.write(*rows);
    const bool due = !input_.bounded && batch.now >= state.snapshotWrittenAt + microsBetweenSnapshots;
    if (state.snapshot && (batch.finished || batch.closing || due)) {
        state.write(*std::exchange(state.snapshot, std::nullopt));
        state.snapshotWrittenAt = batch.now;
    }
}

HostTable SinkPlan::fetch(const Table& rows, Device& device) const {
    Table known{rows.rows};
    std::unordered_map<std::string_view, const Column*> byName;
    for (const Column& column : rows.columns)
        byName[column.name] = &column;
    for (const Field& field : input_.columns)
        if (const Column* column = byName[field.name])
            known.columns.push_back(*column);
    if (lastColumn && known.rows.capacity > 0)
        known.columns.push_back(lastColumn->run(device, rows).columns[0]);
    HostTable table = known.rows.capacity > 0 ? device.download(known) : HostTable{};
    for (HostColumn& column : table.columns)
        if (column.type == Type::Tensor)
            column = asLists(column);
    for (size_t index = 0; index < input_.columns.size(); ++index) {
        if (index < table.columns.size() && table.columns[index].name == input_.columns[index].name)
            continue;
        // A field that no message has shown yet.
        HostColumn nulls(input_.columns[index].name, Type::Null);
        while (nulls.rows < table.rows)
            nulls.appendNull();
        table.columns.insert(table.columns.begin() + static_cast<ptrdiff_t>(index), std::move(nulls));
    }
    return table;
}

void SinkPlan::report(StageState& anyState, StageStatus& status) const {
    const auto& state = static_cast<State&>(anyState);
    const std::optional<int64_t> confirmed = state.writer ? state.writer->confirmed() : std::nullopt;
    status.rowsOut = confirmed.value_or(state.written);
    status.note = formatCount(status.rowsOut) + (confirmed ? " confirmed" : " written");
    if (const std::string warning = state.writer ? state.writer->warning() : ""; !warning.empty())
        status.diagnostics.push_back({.severity = Diagnostic::Severity::Warning, .message = warning});
}

} // namespace millrace::stages
