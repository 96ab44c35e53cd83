#pragma once

#include "pipeline/graph/pipeline.h"

#include <QString>

namespace millrace {

/// What to call a measure such as `kafka.waiting` in front of a student. One with no words keeps its name.
QString measureText(const std::string& measure, const Pipeline& pipeline);

} // namespace millrace
