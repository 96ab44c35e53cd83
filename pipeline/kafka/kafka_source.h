#pragma once

#include "pipeline/engine/source.h"
#include "pipeline/kafka/read_range.h"

namespace millrace {

/// Reads every partition of a topic. It joins no group, commits nothing and creates no topic.
/// Opening waits for the cluster, about ten seconds at most, and throws an exception that names the cause
/// if it or the topic is not there. If `context.stop` is set meanwhile, the source gives one empty, last
/// batch. With `context.sample`, it gives the topic's newest messages whatever the range. For `consumers`,
/// see ReadScope.
std::unique_ptr<Source> openKafkaSource(const Connection& connection, const std::string& topic,
                                        const ReadRange& range, const SourceContext& context,
                                        int32_t consumers = 1);

/// How many clients are worth their connections. Each has a thread for each broker, and a small read is over
/// before another has connected.
int32_t consumersFor(int64_t messages, int32_t brokers, unsigned cores);

} // namespace millrace
