#include "pipeline/engine/intake/batch_limit.h"

#include <fmt/compile.h>

namespace millrace::stages {
namespace {

class Counter final : public Source {
public:
    explicit Counter(int64_t count) : count_(count) {}

    void read(RawBatch& batch, const ReadLimits& limits) override {
        batch.topic = "numbers";
        std::array<char, 32> text{};
        for (; next_ < count_ && batch.size() < limits.rows && batch.bytes.size() < limits.bytes; ++next_) {
            const char* end = fmt::format_to(text.data(), FMT_COMPILE(R"({{"i":{}}})"), next_);
            batch.add(0, next_, noTime, std::nullopt, std::string_view(text.data(), end));
        }
        batch.finished = next_ == count_;
        batch.partitions = {{0, next_, count_, batch.finished, batch.finished}};
    }

private:
    int64_t count_;
    int64_t next_ = 0;
};

std::shared_ptr<const StagePlan> plan(Planning& planning) {
    auto source = std::make_shared<SourcePlan>(planning.input().schema, true);
    source->format = MessageFormat::Json;
    source->open = [count = planning.integer("count", 1, 1'000'000'000'000)](const SourceContext& context) {
        return std::make_unique<Counter>(std::min<int64_t>(count, context.sample ? *context.sample : count));
    };
    limitBatches(*source, planning);
    return source;
}

} // namespace

StageType numbers() {
    return {
        .name = "numbers",
        .title = "Numbers",
        .category = Category::Source,
        .rank = 2,
        .summary = "Counts up from 0, for trying things out.",
        .help = "Each message has one field, i, which is also its _offset. A Compute below it can make any "
                "columns of that. Its batches are full but for the last, so a kernel sees the same rows in "
                "every run.",
        .inputs = 0,
        .output = Output::Rows,
        .params = {{.name = "count",
                    .label = "Count",
                    .kind = ParamKind::Integer,
                    .help = "How many messages.",
                    .fallback = "1000",
                    .choices = {"1000", "1000000"}},
                   batchParam()},
        .example = {{"count", "1000000"}},
        .describe =
            [](const StageSpec& spec) {
                return (spec.text("count").empty() ? "1000" : spec.text("count")) + " values of i";
            },
        .plan = plan,
    };
}

} // namespace millrace::stages
