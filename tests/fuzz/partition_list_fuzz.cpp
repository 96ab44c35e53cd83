#include "pipeline/kafka/partition_list.h"
#include "tests/fuzz/target.h"

#include <stdexcept>

namespace millrace::fuzz {
namespace {

void run(std::string_view input) {
    ReadScope scope;
    try {
        scope = parsePartitions(input);
    } catch (const std::invalid_argument& error) {
        require(*error.what() != '\0');
    }
    require(scope.partitions.size() == scope.spans.size());
    for (const auto& [partition, span] : scope.spans) {
        require(partition >= 0 && span.from <= span.stop);
        const OffsetSpan again = parsePartitions(spellPartition(partition, span)).spans.at(partition);
        require(again.from == span.from && again.stop == span.stop);
    }
}

const Target target("partition_list", {"0, 3:4200, 5:100..200", "7:..9"}, run);

} // namespace
} // namespace millrace::fuzz
