#pragma once

#include "kernels/tensors/operations.h"
#include "pipeline/plan/planning.h"
#include "pipeline/plan/tensor_facts.h"

#include <algorithm>

// What the stages that take tensors share in their planning.

namespace millrace {

/// The stage cannot be planned until its source has shown a message.
struct NotYetKnown {};

/// Throws NotYetKnown while that may still change, and otherwise fails at `param`.
[[noreturn]] void failOnceRead(const Planning& planning, const std::string& param,
                               const std::string& message);

/// Makes a `Plan`, or while that is not possible one that passes rows on and keeps the same kind of state.
template <class Plan, class State = StageState>
std::shared_ptr<const StagePlan> planOnceRead(Planning& planning) {
    struct Waiting final : StagePlan {
        std::unique_ptr<StageState> makeState() const override { return std::make_unique<State>(); }
        void process(StageState&, Batch&, const StageContext&) const override {}
    };
    try {
        return std::make_shared<Plan>(planning);
    } catch (const NotYetKnown&) {
        auto waiting = std::make_shared<Waiting>();
        waiting->output = planning.input();
        // Whatever it is yet to make cannot be called unknown below it.
        waiting->output.partlyUnread = true;
        if (!waiting->output.schema)
            waiting->output.schema = std::make_shared<Schema>();
        waiting->passesColumns = true;
        return waiting;
    }
}

/// The first of `choices` is the fallback.
ParamType choiceParam(std::string name, std::string label, std::string help, const TextList& choices,
                      bool advanced);
/// A parameter that names a column of tensors.
ParamType tensorParam(std::string name, std::string label, std::string help);
/// `as`, the name of the column that the stage makes.
ParamType asParam(std::string fallback);
ParamType labelsParam(std::string help);

using TensorTest = std::function<bool(const TensorFacts&)>;

/// The column that `param` names, or else the latest that `suits`. `wanted` completes "... needs".
TensorFacts plannedTensor(Planning& planning, const std::string& param, const std::string& wanted,
                          const TensorTest& suits);
/// The name that `param` gives, or without that `usual`.
std::string plannedName(Planning& planning, const std::string& param, const std::string& usual);
/// The column of encoded images that `param` names, or else the one that seems to have them.
NamedExpr plannedEncoded(Planning& planning, const std::string& param);
/// Those of the file that the parameter `labels` names, or else `known`, which may be null.
std::shared_ptr<const TextList> plannedLabels(Planning& planning, std::shared_ptr<const TextList> known);
/// The parameter's number, or its fallback's.
double plannedNumber(const Planning& planning, const std::string& param, double least, double most);
/// For a choice whose `names` are in the order of `Enum`.
template <class Enum>
Enum plannedChoice(const Planning& planning, const std::string& param, const TextList& names) {
    return static_cast<Enum>(std::ranges::find(names, planning.text(param)) - names.begin());
}
/// For a node's line.
std::string textOr(const StageSpec& spec, const std::string& param, const std::string& otherwise);

/// The column of `rows`, as the one operand of PresentRows.
Table operandOf(const Table& rows, const TensorFacts& facts);
/// Takes a column out of what is shown and written. An expression can still name it.
void hide(Shape& shape, const std::string& name);
/// `3 × 224 × 224`.
std::string sizesText(const TensorType& type);

} // namespace millrace
