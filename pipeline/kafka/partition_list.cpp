#include "pipeline/kafka/partition_list.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>

namespace millrace {
namespace {

template <class Number>
bool readInto(const std::string& digits, Number& number) {
    return digits.empty() ||
           std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
}

} // namespace

ReadScope parsePartitions(std::string_view text) {
    static const RE2 entryPattern(R"(\s*(\d+)(?::(\d*)(?:\.\.(\d+))?)?\s*)");
    ReadScope scope;
    while (text.find_first_not_of(" \t\r\n") != std::string_view::npos) {
        const std::string_view entry = text.substr(0, text.find(','));
        text.remove_prefix(std::min(entry.size() + 1, text.size()));
        std::string id;
        std::string from;
        std::string stop;
        int32_t partition = 0;
        OffsetSpan span;
        if (!RE2::FullMatch(entry, entryPattern, &id, &from, &stop) || !readInto(id, partition) ||
            !readInto(from, span.from) || !readInto(stop, span.stop))
            throw std::invalid_argument(
                fmt::format("\"{}\" is not a partition. Write 3, or with offsets 3:4200 or 3:4200..5000.",
                            entry.substr(0, 60)));
        if (span.stop < span.from)
            throw std::invalid_argument(
                fmt::format("The offsets of partition {} end before they start.", partition));
        if (!scope.spans.emplace(partition, span).second)
            throw std::invalid_argument(fmt::format("Partition {} is listed twice.", partition));
        scope.partitions.push_back(partition);
    }
    return scope;
}

std::string spellPartition(int32_t partition, const OffsetSpan& span) {
    const std::string offsets = (span.from < 0 ? "" : std::to_string(span.from)) +
                                (span.stop == OffsetSpan().stop ? "" : fmt::format("..{}", span.stop));
    return fmt::format("{}{}{}", partition, offsets.empty() ? "" : ":", offsets);
}

} // namespace millrace
