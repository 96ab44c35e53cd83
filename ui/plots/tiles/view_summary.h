#pragma once

#include "pipeline/engine/view_data.h"

namespace millrace {

/// A view as a few lines of text, for where it cannot be drawn.
std::string summarise(const ViewData& view);

} // namespace millrace
