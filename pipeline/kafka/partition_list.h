#pragma once

#include "pipeline/kafka/topic_read.h"

namespace millrace {

/// `0, 3:4200, 5:100..200`: partition 0, partition 3 from offset 4200, and partition 5 from 100 up to but not
/// including 200. Nothing means all. Throws std::invalid_argument with a sentence for the user.
ReadScope parsePartitions(std::string_view text);
/// One entry of such a list.
std::string spellPartition(int32_t partition, const OffsetSpan& span);

} // namespace millrace
