#include "pipeline/stages/tensor/skipping.h"

#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/text/text.h"

#include <array>

namespace millrace {

ParamType behindParam() {
    return {
        .name = "behind",
        .label = "If behind",
        .kind = ParamKind::Choice,
        .help =
            "With lag, every message has its turn, however late. With skip, of those that are waiting only "
            "the newest of each partition is taken, and the others are counted. A read that has an end "
            "skips nothing.",
        .fallback = "lag",
        .choices = {"lag", "skip"}};
}

Skipping::Skipping(Planning& planning) {
    if (planning.text("behind") != "skip")
        return;
    if (!planning.input().messages)
        planning.fail("behind", "Only messages can be skipped, and these rows are summaries of them.");
    skips_ = !planning.input().bounded;
    for (const char* name : {"_partition", "_offset"})
        planning.scope()(Expr::column(name));
}

int32_t Skipping::apply(Batch& batch, Device& device) const {
    if (!skips_ || !batch.rows)
        return 0;
    if (batch.overtaken) {
        batch.frames.reset();
        return device.count(std::exchange(batch.rows, std::nullopt)->rows);
    }
    const std::array fields{Field{"_partition", Type::Int64}, Field{"_offset", Type::Int64}};
    const HostTable places = device.download(conform(device, *batch.rows, fields));
    std::map<int64_t, int64_t> newest;
    for (int32_t row = 0; row < places.rows; ++row)
        newest[places.columns[0].integer(row)] = places.columns[1].integer(row);
    std::vector<int32_t> kept;
    for (int32_t row = 0; row < places.rows; ++row)
        if (newest[places.columns[0].integer(row)] == places.columns[1].integer(row))
            kept.push_back(row);
    if (std::ssize(kept) < places.rows)
        batch.rows = rowsAt(device, *batch.rows, kept);
    return places.rows - static_cast<int32_t>(kept.size());
}

void Skipping::report(int64_t skipped, StageStatus& status) const {
    status.skippedRows = skipped;
    if (skips_)
        status.note = formatCount(static_cast<double>(skipped)) + " skipped";
}

} // namespace millrace
