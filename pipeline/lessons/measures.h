#pragma once

#include "pipeline/engine/snapshot.h"
#include "pipeline/expr/projection.h"
#include "pipeline/playground/lab/lab_state.h"
#include "pipeline/timing/timeline.h"

namespace millrace {

struct Inspection;

/// Figures of what really runs, by names such as `total.value`. One that is not known yet is absent.
using Measures = std::map<std::string, double>;

/// All that can be measured of such a pipeline.
TextList measureNames(const Pipeline& pipeline, bool withLab);

void measureRun(Measures& measures, const Snapshot& snapshot, std::span<const Interval> timeline);
/// Of a Kernel stage's latest rows on the simulator.
void measureKernel(Measures& measures, const std::string& id, const Inspection& inspection);
void measureLab(Measures& measures, const LabState& lab);

/// A SQL condition on measures.
class Check {
public:
    /// Throws ExprError.
    explicit Check(const std::string& condition);

    /// The measures that it reads, in order.
    const TextList& names() const { return names_; }
    /// An absent measure is null, and a null condition does not hold. `device` has host memory.
    bool holds(const Measures& measures, Device& device) const;

private:
    TextList names_;
    Projection projection_;
};

} // namespace millrace
