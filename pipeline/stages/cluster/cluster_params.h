#pragma once

#include "pipeline/graph/stage_type.h"

namespace millrace {

/// The two ways in which a stage names its cluster.
ParamType clusterParam();
ParamType brokersParam();

} // namespace millrace
