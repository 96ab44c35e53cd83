#pragma once

#include "pipeline/plan/planner.h"

namespace millrace {

/// A plan whose expressions can be computed in one kernel with its neighbours'. It runs them by takeOrRun(),
/// and passes on the fused outputs of those below it.
class Fusable {
public:
    virtual std::vector<Projection::Link> links() const = 0;

protected:
    ~Fusable() = default;
};

/// Fusable stages in a row, of which only the last may feed anything else. The first computes for all, also
/// for rows that a Filter among them then drops, which is safe since no expression can fail.
struct Fusion {
    std::vector<std::string> stages;
    Projection program;
};

/// Those that save a launch, by the id of their first stage.
std::map<std::string, Fusion> planFusions(const Plan& plan);

} // namespace millrace
