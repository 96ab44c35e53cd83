#include "pipeline/sharing/marks.h"

#include "pipeline/text/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace millrace::sharing {
namespace {

constexpr int64_t noneOpen = std::numeric_limits<int64_t>::max();

const HostColumn& columnOf(const HostTable& table, std::string_view name) {
    return *std::ranges::find(table.columns, name, &HostColumn::name);
}

int64_t timeOf(const std::map<std::string, int64_t>& times, const std::string& window) {
    const auto found = times.find(window);
    return found == times.end() ? noTime : found->second;
}

void holdBack(Marks& marks, const Marks& start, const std::string& window, const HostTable& open) {
    const HostColumn& partitions = columnOf(open, Split::partitionColumn);
    const HostColumn& firsts = columnOf(open, Split::firstOffsetColumn);
    const HostColumn& lasts = columnOf(open, Split::lastOffsetColumn);
    const HostColumn& ends = columnOf(open, "window_end");
    for (int32_t row = 0; row < open.rows; ++row) {
        const auto found = marks.find(static_cast<int32_t>(partitions.integer(row)));
        if (found == marks.end())
            continue;
        const Mark& before = start.at(found->first);
        if (lasts.integer(row) < before.read && ends.integer(row) < timeOf(before.firstOpenEnd, window))
            continue;
        Mark& mark = found->second;
        mark.offset = std::min(mark.offset, firsts.integer(row));
        mark.firstOpenEnd[window] = std::min(mark.firstOpenEnd[window], ends.integer(row));
    }
}

} // namespace

TextList checkpointColumns() {
    return {Split::partitionColumn, Split::firstOffsetColumn, Split::lastOffsetColumn, "window_start",
            "window_end"};
}

Marks marksAt(const Checkpoint& point, const Split& split, const Marks& start) {
    Marks marks;
    const TextList windows = split.windows();
    for (const PartitionProgress& at : point.partitions.at(split.stream().id)) {
        const auto before = start.find(at.partition);
        if (before == start.end() || at.end < 0 || at.position < before->second.read)
            continue;
        Mark& mark =
            marks[at.partition] = {.offset = at.position, .read = at.position, .stop = before->second.stop};
        for (const std::string& window : windows) {
            mark.firstOpenEnd[window] = noneOpen;
            if (const int64_t closed = std::max(timeOf(before->second.closedThrough, window),
                                                timeOf(point.closedThrough, window));
                closed != noTime)
                mark.closedThrough[window] = closed;
        }
    }
    for (const std::string& window : windows)
        if (const auto open = point.openGroups.find(window); open != point.openGroups.end())
            holdBack(marks, start, window, open->second);
    for (auto& [partition, mark] : marks)
        if (mark.offset == mark.read)
            mark.firstOpenEnd.clear();
    return marks;
}

std::string farAhead(const Checkpoint& point, int64_t now) {
    for (const auto& [window, open] : point.openGroups) {
        const HostColumn& starts = columnOf(open, "window_start");
        for (int32_t row = 0; row < open.rows; ++row)
            if (starts.integer(row) > now + microsPerDay)
                return fmt::format(
                    "Stage {} has an open window at {}, which holds the commit of partition {} at offset {}. "
                    "Filter out times in the future.",
                    window, formatTimestamp(starts.integer(row)),
                    columnOf(open, Split::partitionColumn).integer(row),
                    columnOf(open, Split::firstOffsetColumn).integer(row));
    }
    return {};
}

std::string toMetadata(const Mark& mark) {
    return nlohmann::json{{"millrace", 1},
                          {"offset", mark.offset},
                          {"read", mark.read},
                          {"open", mark.firstOpenEnd},
                          {"closed", mark.closedThrough},
                          {"stop", mark.stop}}
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Mark fromCommit(int64_t offset, std::string_view metadata) {
    try {
        // A tool that resets the offset may keep the metadata, and then all is to be done again.
        if (const auto json = nlohmann::json::parse(metadata);
            json.at("millrace") == 1 && json.at("offset") == offset)
            return {offset, std::max(offset, json.at("read").get<int64_t>()), json.at("open"),
                    json.at("closed"), json.at("stop")};
        return {offset, offset};
    } catch (const nlohmann::json::exception&) {
        return {offset, offset};
    }
}

} // namespace millrace::sharing
