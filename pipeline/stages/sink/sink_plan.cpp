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

SinkPlan::SinkPlan(Planning& planning) : input_(planning.input()) {
    planning.readAllColumns();
    onHost = true;
}

void SinkPlan::process(StageState& anyState, Batch& batch, const StageContext& context) const {
    auto& state = static_cast<SinkState&>(anyState);
    const std::optional<Table> rows = std::exchange(batch.rows, std::nullopt);
    if (!state.spooler && batch.partitions.empty() && !batch.finished)
        return;
    // The run may be shown as ended by now, and the user may be reading the file of an earlier one.
    if (!state.spooler && context.outlet.ending.deadline.isWithin(Deadline::toCloseSinks)) {
        state.tooLate = true;
        return;
    }
    // Nobody waits for the end of a live run, so it can wait for a full disk or a lost cluster to be mended.
    Spooler& spooler = state.spooler ? *state.spooler
                                     : state.spooler.emplace(target(), opener(context), context.outlet.ending,
                                                             !input_.bounded);
    // One sink's failure must not cost the others their last rows.
    if (!batch.closing)
        spooler.check();
    if (!state.closed)
        write(state, spooler, batch, rows, context.device);
}

void SinkPlan::finish(StageState& anyState) const {
    auto& state = static_cast<SinkState&>(anyState);
    if (std::exchange(state.tooLate, false))
        throw std::runtime_error(SinkRoll::neverOpened);
    if (state.spooler)
        state.spooler->finish();
}

void SinkPlan::write(SinkState& state, Spooler& spooler, const Batch& batch, const std::optional<Table>& rows,
                     Device& device) const {
    if (rows && !input_.snapshots)
        spooler.write(fetch(*rows, device));
    else if (rows && !batch.repeated)
        state.snapshot = fetch(*rows, device);
    state.closed = batch.finished || batch.closing;
    const bool due = !input_.bounded && batch.now >= state.snapshotWrittenAt + microsBetweenSnapshots;
    if (state.snapshot && (state.closed || due)) {
        spooler.write(*std::exchange(state.snapshot, std::nullopt));
        state.snapshotWrittenAt = batch.now;
    }
    if (!state.closed)
        return;
    spooler.write(fetch({}, device));
    spooler.close();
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
    const auto& spooler = static_cast<SinkState&>(anyState).spooler;
    const Spooler::Status now = spooler ? spooler->status() : Spooler::Status();
    status.rowsOut = now.confirmed.value_or(now.written);
    status.note = formatCount(status.rowsOut) + (now.confirmed ? " confirmed" : " written") +
                  (now.waitingFor.empty() ? "" : " · waiting");
    for (const std::string& warning : {now.waitingFor, now.warning})
        if (!warning.empty())
            status.diagnostics.push_back({.severity = Diagnostic::Severity::Warning, .message = warning});
}

} // namespace millrace::stages
