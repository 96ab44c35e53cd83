#pragma once

#include "kernels/json/job.h"
#include "pipeline/formats/decode_plan.h"

namespace millrace {

struct FormatOptions;

/// The rules by which a device's scanner finds what a FieldFinder would, and refers every message that would
/// change the schema or have a problem. Nothing if the scanner is of no use to this plan.
std::optional<json::Layout> jsonLayout(const DecodePlan& plan, const FormatOptions& options);

} // namespace millrace
