#pragma once

#include "pipeline/engine/source.h"
#include "pipeline/graph/pipeline.h"

namespace millrace {

struct FlinkJob {
    std::string sql; ///< For Flink's SQL client. It starts with the notes, as comments.
    TextList notes;  ///< Sentences on what was left out, what differs and what is to be filled in.
};

/// Reads a sample of each source for the types of its fields, and so may wait for some seconds. Throws a
/// PipelineError that names every stage that is at fault or has no equivalent.
FlinkJob exportToFlink(const Pipeline& pipeline, const SourceContext& context);

} // namespace millrace
