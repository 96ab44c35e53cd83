#pragma once

#include "pipeline/engine/source.h"
#include "pipeline/kafka/read_range.h"

#include <limits>
#include <map>
#include <stdexcept>

namespace millrace {

/// The topic was deleted or re-created during a read. Starting again may work.
class TopicGone : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct OffsetSpan {
    int64_t from = -1;                                  ///< -1 for the first that remains.
    int64_t stop = std::numeric_limits<int64_t>::max(); ///< The first offset that is not wanted.
};

/// The part of a topic that a ReadRange applies to, and how it is fetched.
struct ReadScope {
    std::vector<int32_t> partitions{};     ///< Empty for all.
    std::map<int32_t, OffsetSpan> spans{}; ///< Of some partitions, only these offsets count.
    bool showAborted = false;              ///< Records of aborted and open transactions too.
    int32_t consumers = 1; ///< The clients that share the partitions. 0 leaves it to consumersFor().
};

/// A partition as it stood when a read began.
struct PlannedPartition {
    int32_t id = 0;
    int64_t begin = 0; ///< The first offset that remained.
    int64_t from = 0;  ///< Where the read starts.
    int64_t stop = 0;  ///< Where it stops, or the end offset if it goes on.
};

/// A Source that also tells which offsets it set out to read.
class TopicRead : public Source {
public:
    /// The chosen partitions that were online.
    virtual const std::vector<PlannedPartition>& planned() const = 0;
    /// The cluster cannot seek by time, so the read starts too early and passes over what is not wanted.
    virtual bool scansForTime() const = 0;
};

/// As openKafkaSource(), but it throws kafka::Stopped if it is stopped while opening, and
/// std::invalid_argument for a partition that the topic lacks.
std::unique_ptr<TopicRead> openTopicRead(const Connection& connection, const std::string& topic,
                                         const ReadRange& range, const ReadScope& scope, bool mergeByTime,
                                         const std::stop_token& stop);

/// As openKafkaSource(), for a part of the topic. A sample keeps to its partitions, but not to its offsets.
std::unique_ptr<Source> openScopedSource(const Connection& connection, const std::string& topic,
                                         const ReadRange& range, const ReadScope& scope,
                                         const SourceContext& context);

} // namespace millrace
