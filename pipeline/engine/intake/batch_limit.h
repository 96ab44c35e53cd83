#pragma once

#include "pipeline/graph/stage_type.h"
#include "pipeline/plan/planning.h"

namespace millrace {

/// A source's `batch`.
ParamType batchParam();
/// Has the source keep to that parameter. Call it once SourcePlan::open is set.
void limitBatches(SourcePlan& source, const Planning& planning);

} // namespace millrace
