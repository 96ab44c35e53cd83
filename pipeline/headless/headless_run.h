#pragma once

#include "pipeline/graph/pipeline.h"
#include "pipeline/kafka/connection.h"
#include "pipeline/stopping/ending.h"

#include <stop_token>

namespace millrace {

struct HeadlessJob {
    std::string file;
    std::string device = "auto";
    TextList settings; ///< Each `id.param=value`.
    std::optional<int32_t> batchRows;
    std::string statsFile;
    std::optional<std::string> group; ///< The consumer group in which workers share the topic.
    Deadline::Span stopWithin = Deadline::usual;
    std::shared_ptr<SinkRoll> sinks = std::make_shared<SinkRoll>(); ///< A worker's are not on it.
};

/// What `millrace run` does, telling standard error how it goes. Returns whether the run succeeded, and
/// throws PipelineError if the pipeline or a setting is at fault.
bool runHeadless(const HeadlessJob& job, const Connect& connect, const std::stop_token& stop);

} // namespace millrace
