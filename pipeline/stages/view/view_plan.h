#pragma once

#include "pipeline/expr/spelling.h"
#include "pipeline/plan/planning.h"

namespace millrace {

struct ViewState : StageState {
    std::shared_ptr<const ViewData> view;
    std::string note;
    bool changed = true;
};

/// A view takes rows in on the device, and fetches what it draws only when the engine refreshes.
template <class State>
class ViewPlan : public StatefulPlan<State> {
protected:
    /// `title` is used if the stage has none of its own.
    void setLabels(const Planning& planning, const std::string& title, const std::string& valueLabel) {
        title_ = planning.has("title") ? planning.text("title") : title;
        valueLabel_ = valueLabel;
        snapshots_ = planning.input().snapshots;
    }
    bool takesSnapshots() const { return snapshots_; }

    virtual void add(State& state, const Table& rows, Device& device) const = 0;
    /// For a plan that sets `drawsOpenRows`. `rows` is null if no window is open.
    virtual void replaceOpen(State& /*state*/, const Table* /*rows*/, Device& /*device*/) const {}
    /// See Batch::frames. They come before the rows of the same step.
    virtual void addFrames(State& /*state*/, const Table& /*frames*/, Device& /*device*/) const {}
    /// Also sets the state's note.
    virtual decltype(ViewData::content) draw(State& state, Device& device) const = 0;

    ViewTerms terms;
    ViewStyle style;

private:
    void step(State& state, Batch& batch, const StageContext& context) const final {
        Device& device = context.device;
        if (batch.rows) {
            if (snapshots_)
                state = State();
            if (batch.frames)
                addFrames(state, *batch.frames, device);
            add(state, *batch.rows, device);
            state.changed = true;
        }
        if (batch.openReplaced) {
            replaceOpen(state, batch.open ? &*batch.open : nullptr, device);
            state.changed = true;
        }
        batch.rows.reset();
        if ((batch.refresh || batch.finished) && (std::exchange(state.changed, false) || batch.again))
            state.view =
                std::make_shared<ViewData>(ViewData{title_, valueLabel_, draw(state, device), terms, style});
    }

    void describe(State& state, StageStatus& status) const final {
        status.view = state.view;
        status.note = state.note;
    }

    std::string title_;
    std::string valueLabel_;
    bool snapshots_ = false;
};

ParamType titleParam();
ParamType unitParam();
/// `linear` or `log`.
ParamType scaleParam(std::string name, std::string label, bool cosmetic);
ParamType spanParam();
/// Of the parameters `unit` and `scale`.
ViewStyle plannedStyle(const Planning& planning);

/// Proposes the input's most measurement-like column for `param`, after skipping so many.
void proposeNumber(Planning& planning, const std::string& param, int skip = 0);
/// Proposes the column that a stage above grouped by, or with `anyText`, failing that, the first of text.
void proposeKey(Planning& planning, const std::string& param, bool anyText);

/// `value` if it is an aggregate. Otherwise its latest value, or its sum over a snapshot.
Expr totalOf(const Expr& value, bool snapshots);

/// `value` as a float64 that is null where it is not finite. Fails at `param` unless it is a number.
Expr plottable(Planning& planning, const std::string& param, const Expr& value, Type type);

} // namespace millrace
