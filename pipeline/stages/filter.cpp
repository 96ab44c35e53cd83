#include "pipeline/plan/fusion.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

class FilterPlan final : public StagePlan, public Fusable {
public:
    explicit FilterPlan(Planning& planning) {
        condition_ = Projection({{"keep", planning.condition("where")}}, planning.scope());
        output = planning.input();
        output.counts.clear();
        passesColumns = true;
    }

    void process(StageState& /*state*/, Batch& batch, const StageContext& context) const override {
        if (!batch.rows)
            return;
        const Column keep = condition_.takeOrRun(context.device, *batch.rows).columns[0];
        std::erase_if(batch.rows->columns, [&](const Column& column) {
            return !context.wanted.has(column.name) && !Projection::isFusedOutput(column.name);
        });
        batch.rows = context.device.filter(*batch.rows, keep);
    }

    std::vector<Projection::Link> links() const override { return {{&condition_, false}}; }

    void report(StageState& /*state*/, StageStatus& status) const override {
        if (status.rowsIn == 0)
            return;
        const double percent = 100.0 * status.rowsOut / status.rowsIn;
        status.note = percent < 1 || percent > 99
                          ? fmt::format("keeps {:.{}g}%", percent, percent < 1 ? 1 : 4)
                          : fmt::format("keeps {:.0f}%", percent);
    }

private:
    Projection condition_;
};

} // namespace

StageType filter() {
    return {
        .name = "filter",
        .title = "Filter",
        .category = Category::Shape,
        .summary = "Keeps the rows where a condition is true.",
        .help = "As in SQL, a row whose condition is null is dropped. After Group it acts as HAVING.",
        .params = {{.name = "where",
                    .label = "Where",
                    .kind = ParamKind::Expression,
                    .help = "A SQL condition.",
                    .required = true,
                    .example = "temp > 70"}},
        .example = {{"where", "temp > 70 and status = 'ok'"}},
        .describe = [](const StageSpec& spec) { return spec.text("where"); },
        .plan = [](Planning& planning) { return std::make_shared<FilterPlan>(planning); },
    };
}

} // namespace millrace::stages
