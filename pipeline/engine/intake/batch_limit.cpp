#include "pipeline/engine/intake/batch_limit.h"

namespace millrace {
namespace {

class LimitedSource final : public Source {
public:
    LimitedSource(std::unique_ptr<Source> source, int32_t rows) : source_(std::move(source)), rows_(rows) {}

    void read(RawBatch& batch, const ReadLimits& limits) override {
        source_->read(batch, {std::min(limits.rows, rows_), limits.bytes, limits.wait});
    }

private:
    std::unique_ptr<Source> source_;
    int32_t rows_;
};

} // namespace

ParamType batchParam() {
    return {.name = "batch",
            .label = "Batch",
            .kind = ParamKind::Integer,
            .help = "The most messages in one batch. A batch also closes at 1 MiB, and after 10 ms.",
            .fallback = std::to_string(ReadLimits().rows),
            .choices = {"1", "16", "256", "4096"},
            .advanced = true};
}

void limitBatches(SourcePlan& source, const Planning& planning) {
    const auto rows = static_cast<int32_t>(planning.integer("batch", 1, ReadLimits().rows));
    if (rows < ReadLimits().rows)
        source.open = [rows, open = std::move(source.open)](const SourceContext& context) {
            return std::make_unique<LimitedSource>(open(context), rows);
        };
}

} // namespace millrace
