#include "pipeline/headless/run_report.h"

#include "pipeline/engine/engine.h"
#include "pipeline/graph/stage_type.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

constexpr int64_t mostProblemsPrinted = 100;

/// Message text must not be able to steer the terminal.
std::string printable(std::string text) {
    for (char& byte : text)
        byte = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f' ? ' ' : byte;
    return text;
}

size_t characters(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

int64_t lateRows(const Snapshot& snapshot) {
    int64_t late = 0;
    for (const auto& [id, status] : snapshot.stages)
        late += status.lateRows;
    return late;
}

std::string counted(int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace

RunReport::RunReport(const Pipeline& pipeline)
    : pipeline_(pipeline), startedAt_(steadyMicros()), terminal_(isatty(STDERR_FILENO) != 0) {
    // Rows that go to the same terminal would run into the progress line.
    for (const StageSpec& stage : pipeline.stages)
        if (stage.text("path") == "-" && isatty(STDOUT_FILENO) != 0)
            terminal_ = false;
}

double RunReport::seconds() const {
    return static_cast<double>(steadyMicros() - startedAt_) / 1e6;
}

void RunReport::printLine(const std::string& line) {
    fmt::print(stderr, "{}{}\n", std::exchange(progressShown_, false) ? "\r\x1b[K" : "", line);
}

void RunReport::progress(const Snapshot& snapshot) {
    const auto newest = [](const auto& items, int64_t count) {
        return std::span(items).last(std::min<size_t>(items.size(), count));
    };
    for (const std::string& notice : newest(snapshot.notices, snapshot.noticeCount - noticesSeen_))
        printLine(printable(notice));
    noticesSeen_ = snapshot.noticeCount;
    if (snapshot.problems)
        for (const Problem& problem : newest(*snapshot.problems, snapshot.problemsListed - problemsSeen_))
            if (++problemsPrinted_ <= mostProblemsPrinted)
                printLine(printable(fmt::format("{}: partition {}, offset {}: {} Message: {}", problem.stage,
                                                problem.partition, problem.offset, problem.cause,
                                                problem.excerpt)));
    problemsSeen_ = snapshot.problemsListed;
    if (snapshot.state == RunState::Running && !snapshot.progress)
        printWarnings(snapshot, false);

    if (!terminal_ || snapshot.metrics.empty())
        return;
    const Metrics& now = snapshot.metrics.back();
    fmt::print(stderr, "\r{}{} messages · {}/s · {}/s · lag {}{}\x1b[K",
               snapshot.progress ? fmt::format("{:.0f}% · ", 100 * *snapshot.progress) : "",
               formatCount(snapshot.messages), formatCount(now.messagesPerSecond),
               formatBytes(now.bytesPerSecond), formatCount(now.lag),
               snapshot.problemCount > 0 ? " · " + counted(snapshot.problemCount, "problem") : "");
    progressShown_ = true;
}

/// A warning's figures keep changing, so each is printed when it first arises, and again at the end.
void RunReport::printWarnings(const Snapshot& snapshot, bool last) {
    for (const auto& [id, status] : snapshot.stages)
        for (const Diagnostic& warning : status.diagnostics) {
            if (std::ranges::count(snapshot.notices, explain(warning)) > 0)
                continue;
            std::string& printed =
                warned_[fmt::format("{}.{}.{}.{}", id, warning.param, warning.item, warning.span.begin)];
            if (printed.empty() || (last && printed != warning.message))
                printLine("warning: " + explain(warning));
            if (printed.empty() || last)
                printed = warning.message;
        }
}

void RunReport::summary(const Snapshot& snapshot) {
    if (!snapshot.badPipeline)
        printWarnings(snapshot, true);
    if (snapshot.state == RunState::Failed && snapshot.messages == 0) {
        fmt::print(stderr, "{}", progressShown_ ? "\r\x1b[K" : "");
        return;
    }
    TextList parts{fmt::format("{} in {:.2f} s{}", counted(snapshot.messages, "message"), seconds(),
                               snapshot.device.name.empty() ? "" : " on " + snapshot.device.name)};
    if (snapshot.problemCount > 0)
        parts.push_back(counted(snapshot.problemCount, "problem") +
                        (snapshot.problemCount > mostProblemsPrinted ? ", not all listed" : ""));
    if (lateRows(snapshot) > 0)
        parts.push_back(counted(lateRows(snapshot), "late row"));
    if (snapshot.missed > 0)
        parts.push_back(counted(snapshot.missed, "expired offset"));
    printLine(fmt::format("{} {}.", snapshot.state == RunState::Finished ? "Read" : "Stopped after",
                          fmt::join(parts, "; ")));
}

std::string RunReport::explain(const Diagnostic& diagnostic) const {
    std::string text =
        fmt::format("Stage {}{}: {}", diagnostic.stage,
                    diagnostic.param.empty() ? "" : ", " + diagnostic.param, printable(diagnostic.message));
    const TextList items = pipeline_.find(diagnostic.stage)->list(diagnostic.param);
    if (diagnostic.span == Span{} || diagnostic.item >= std::ssize(items) ||
        items[diagnostic.item].size() > 200)
        return text;
    const std::string source = printable(items[diagnostic.item]);
    const size_t begin = std::min<size_t>(diagnostic.span.begin, source.size());
    const size_t marked = characters(source.substr(begin, diagnostic.span.end - diagnostic.span.begin));
    return fmt::format("{}\n    {}\n    {}{}", text, source,
                       std::string(characters(source.substr(0, begin)), ' '),
                       std::string(std::max<size_t>(marked, 1), '^'));
}

std::string RunReport::errors(const Snapshot& snapshot, bool orWarnings) const {
    TextList errors;
    TextList warnings;
    for (const StageSpec& stage : pipeline_.stages)
        if (const auto status = snapshot.stages.find(stage.id); status != snapshot.stages.end())
            for (const Diagnostic& diagnostic : status->second.diagnostics)
                (diagnostic.severity == Diagnostic::Severity::Error ? errors : warnings)
                    .push_back(explain(diagnostic));
    return fmt::format("{}", fmt::join(errors.empty() && orWarnings ? warnings : errors, "\n"));
}

std::string RunReport::statsJson(const Snapshot& snapshot) const {
    using Json = nlohmann::ordered_json;
    Json stats{{"state", snapshot.state == RunState::Finished ? "finished"
                         : snapshot.state == RunState::Failed ? "failed"
                                                              : "stopped"},
               {"device", snapshot.device.kind},
               {"device_name", snapshot.device.name},
               {"seconds", seconds()},
               {"messages", snapshot.messages},
               {"bytes", snapshot.bytes},
               {"problems", snapshot.problemCount},
               {"late_rows", lateRows(snapshot)},
               {"expired_offsets", snapshot.missed},
               {"stages", Json::object()},
               {"latest_problems", Json::array()}};
    for (const StageSpec& stage : pipeline_.stages)
        if (const auto found = snapshot.stages.find(stage.id); found != snapshot.stages.end())
            stats["stages"][stage.id] = {{"type", stage.type},
                                         {"ran_on", found->second.ranOn},
                                         {"rows_in", found->second.rowsIn},
                                         {"rows_out", found->second.rowsOut},
                                         {"late_rows", found->second.lateRows}};
    if (snapshot.problems)
        for (const Problem& problem : *snapshot.problems)
            stats["latest_problems"].push_back({{"stage", problem.stage},
                                                {"partition", problem.partition},
                                                {"offset", problem.offset},
                                                {"cause", problem.cause}});
    return stats.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace millrace
