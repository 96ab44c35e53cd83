// Time is cut into cells as long as the gap. A key's rows in one cell surely share a session, so they are
// aggregated at once and in any order. Before sessions go out, cells that touch are merged.
#include "pipeline/stages/time/sessions.h"

#include "pipeline/engine/checkpoint.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/aggregate/groups.h"
#include "pipeline/stages/time/event_time.h"
#include "pipeline/stages/time/time_param.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace millrace::stages {
namespace {

constexpr const char* cell = "#cell";

struct SessionState : StageState {
    Groups groups;
    EventTime::State clock;
    int64_t checkedAt = noTime;
    int64_t checkedNow = 0; ///< The same by the clock.
    int64_t rowsSince = 0;
    int32_t open = 0;
    bool unmerged = false;
    bool openChanged = true;
};

class SessionPlan final : public StatefulPlan<SessionState>, public HoldsGroups {
public:
    explicit SessionPlan(Planning& planning)
        : aggregation_(planning.scope()), clock_(planning), limit_(planning), gap_(planning.period("gap")),
          // A row that is just in time can still join a session that seemed to have ended. When nobody waits,
          // that is allowed for, so that the result does not depend on where batches end.
          patience_(planning.input().bounded ? 2 * gap_ : gap_) {
        const Expr& time = clock_.time();
        aggregation_.expectMerges();
        aggregation_.orderBy(time);
        aggregation_.carry({cell, buildExpr("floor_div(epoch_us($0), $1)", {time, integerExpr(gap_)})});
        aggregation_.addOwnKey({cell, Type::Int64});
        aggregation_.addResult({"window_start", buildExpr("min($0)", {time})});
        aggregation_.addResult(
            {"window_end", buildExpr("make_timestamp(epoch_us(max($0)) + $1)", {time, integerExpr(gap_)})});
        aggregation_.addParams(planning);
        aggregation_.seal();
        output = {.columns = aggregation_.fields(),
                  .bounded = planning.input().bounded,
                  .keys = aggregation_.keyNames(),
                  .identity = aggregation_.keyNames()};
        output.identity->emplace_back("window_start");
        grouping = groupingBy(planning);
        grouping->time = plannedTimeText(planning);
        dependsOnOrder = aggregation_.dependsOnOrder();
    }

    std::optional<Table> openGroups(StageState& anyState, Device& device) const override {
        auto& state = static_cast<SessionState&>(anyState);
        if (state.groups.size() == 0)
            return std::nullopt;
        state.groups.follow(aggregation_, device);
        return aggregation_.results(device, merged(state, device));
    }

private:
    /// In Groups::totals(), after the keys: the times of a group's first and last rows.
    int firstColumn() const { return static_cast<int>(aggregation_.keys().size()); }
    int lastColumn() const { return firstColumn() + 1; }

    void step(SessionState& state, Batch& batch, const StageContext& context) const override {
        Device& device = context.device;
        state.groups.follow(aggregation_, device);
        if (batch.rows) {
            const Table stamps = clock_.stamp(state.clock, batch, device);
            state.groups.add(device.filter(aggregation_.prepare(device, *batch.rows),
                                           clock_.admit(state.clock, stamps, gap_, {}, device)));
            state.unmerged = state.openChanged = true;
            state.rowsSince += device.count(batch.rows->rows);
        }
        batch.rows.reset();
        if (!clock_.allowLate())
            keepWithinLimit(state, "Set allow_late, so that sessions can close before the end", device);
        if (batch.finished) {
            batch.rows = results(merged(state, device), device);
            state.groups.clear();
            state.open = 0;
        } else if (const auto frontier = clock_.frontier(state.clock, batch);
                   frontier && worthChecking(state, batch.now)) {
            batch.rows = emitBefore(state, coarseTime(*frontier, gap_), batch.now, device);
        }
        if (clock_.allowLate())
            keepWithinLimit(state, "Shorten the gap", device);

        state.openChanged = state.openChanged || batch.rows;
        batch.openReplaced = batch.finished || (batch.openWanted && (state.openChanged || batch.again));
        state.openChanged = state.openChanged && !batch.openReplaced;
        if (batch.openReplaced && state.groups.size() > 0 && state.groups.size() <= Groups::mostShownOpen)
            batch.open = aggregation_.results(device, merged(state, device));
    }

    void keepWithinLimit(SessionState& state, std::string_view remedy, Device& device) const {
        if (state.groups.size() > limit_.most())
            merged(state, device);
        state.groups.keepWithin(limit_, remedy);
    }

    /// The totals, once each group is a whole session. Its cell is then that of its first row.
    Table merged(SessionState& state, Device& device) const {
        Table totals = state.groups.totals();
        const int32_t groups = state.open = totals.rows.capacity;
        if (!std::exchange(state.unmerged, false) || groups == 0)
            return totals;
        Table periods = columnsOf(totals, 0, lastColumn() + 1);
        periods.columns.push_back(compute(device, totals, "$row"));
        periods = device.sort(periods, std::array{SortKey{firstColumn()}});

        const Table keys = columnsOf(periods, 1, firstColumn() - 1);
        const auto dictionary = device.makeDictionary(fieldsOf(keys));
        const Column ids = dictionary->encode(keys);
        const Column starts = device.makeScan({Scan::Chain, gap_})
                                  ->run(ids, &periods.columns[firstColumn()], periods.columns[lastColumn()],
                                        periods.rows, dictionary->size());
        const Table cells{periods.rows, {renamed(periods.columns[0], "own"), renamed(starts, "began")}};
        if (device.count(where(device, cells, "floor_div(began, $0) <> own", {gap_}).rows) == 0)
            return totals;
        Table newKeys = columnsOf(totals, 0, firstColumn());
        newKeys.columns[0] =
            reduceBy(device, Reduction::Max, periods.columns.back(),
                     compute(device, cells, "floor_div(began, $0)", {gap_}), periods.rows, groups);
        state.groups.rekey(newKeys);
        Table whole = state.groups.totals();
        state.open = whole.rows.capacity;
        return whole;
    }

    /// A check costs as much as all the open sessions, so it waits for enough new rows or enough time.
    bool worthChecking(const SessionState& state, int64_t now) const {
        constexpr int64_t microsForEachOpen = 10;
        return state.rowsSince >= state.open || now - state.checkedNow >= state.open * microsForEachOpen ||
               state.groups.size() > limit_.most();
    }

    std::optional<Table> emitBefore(SessionState& state, int64_t frontier, int64_t now,
                                    Device& device) const {
        if (std::exchange(state.checkedAt, frontier) == frontier || state.groups.size() == 0 ||
            frontier < noTime + patience_)
            return std::nullopt;
        state.checkedNow = now;
        state.rowsSince = 0;
        const Table totals = merged(state, device);
        const Table ends{totals.rows, {renamed(totals.columns[lastColumn()], "latest")}};
        const Table closed =
            device.filter(totals, compute(device, ends, "epoch_us(latest) < $0", {frontier - patience_}));
        const int32_t count = device.count(closed.rows);
        if (count == 0)
            return std::nullopt;
        state.groups.retain(compute(device, ends, "epoch_us(latest) >= $0", {frontier - patience_}),
                            state.open);
        state.open -= count;
        return results(closed, device);
    }

    Table results(const Table& totals, Device& device) const {
        std::vector<SortKey> order{{clock_.allowLate() ? lastColumn() : firstColumn()}};
        for (int key = 1; key < firstColumn(); ++key)
            order.push_back({key});
        return aggregation_.results(device, device.sort(totals, order));
    }

    void describe(SessionState& state, StageStatus& status) const override {
        state.groups.report(status);
        state.clock.trouble.report(status, clock_.allowLate(), "for their session", "in no session");
        status.note = fmt::format("{} open · {} late", formatCount(state.open), formatCount(status.lateRows));
    }

    Aggregation aggregation_;
    EventTime clock_;
    Limit limit_;
    int64_t gap_;
    int64_t patience_;
};

} // namespace

std::shared_ptr<const StagePlan> planSessions(Planning& planning) {
    proposeTime(planning);
    for (const std::string param : {"size", "every"})
        if (planning.has(param))
            planning.fail(param, fmt::format("Sessions end at a gap, so they take no {}.", param),
                          Diagnostic::Fix{"Clear " + param, param, std::string()});
    return std::make_shared<SessionPlan>(planning);
}

} // namespace millrace::stages
