#include "pipeline/stages/tensor/rejects.h"

#include "pipeline/plan/table_tools.h"

#include <fmt/format.h>

namespace millrace {
namespace {

std::vector<Field> originFields() {
    return {{"_topic", Type::String}, {"_partition", Type::Int64}, {"_offset", Type::Int64}};
}

} // namespace

void Rejects::plan(Planning& planning) {
    for (const Field& field : originFields())
        if (planning.input().messages)
            planning.scope()(Expr::column(field.name));
}

void Rejects::add(std::span<const Reject> rejects, const std::string& field, const Table& rows,
                  const StageContext& context) {
    if (rejects.empty())
        return;
    const HostTable origins = context.device.download(conform(context.device, rows, originFields()));
    for (const auto& [row, kind, cause] : rejects) {
        const bool placed = !origins.columns[1].isNull(row) && !origins.columns[2].isNull(row);
        const Problem problem{.field = field,
                              .partition = static_cast<int32_t>(origins.columns[1].integer(row)),
                              .offset = origins.columns[2].integer(row),
                              .cause = cause,
                              .kind = kind,
                              .topic = std::string(origins.columns[0].text(row))};
        if (count_++ == 0)
            first_ = placed ? fmt::format(" is at partition {}, offset {}. {}", problem.partition,
                                          problem.offset, cause)
                            : ": " + cause;
        if (placed && context.problems != nullptr)
            context.problems->push_back(problem);
    }
}

void Rejects::report(StageStatus& status, const std::string& what) const {
    if (count_ > 0)
        status.diagnostics.push_back(
            {.severity = Diagnostic::Severity::Warning,
             .message = fmt::format("{} {}{} could not be used, and gave null. The first{}", count_, what,
                                    count_ == 1 ? "" : "s", first_)});
}

} // namespace millrace
