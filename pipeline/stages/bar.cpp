#include "pipeline/plan/table_tools.h"
#include "pipeline/stages/aggregate/groups.h"
#include "pipeline/stages/view/view_plan.h"
#include "pipeline/text/text.h"

#include <array>

namespace millrace::stages {
namespace {

struct BarState : ViewState {
    Groups groups;
};

class BarPlan final : public ViewPlan<BarState> {
public:
    explicit BarPlan(Planning& planning) : aggregation_(planning.scope()) {
        proposeKey(planning, "label", true);
        if (!planning.input().messages)
            proposeNumber(planning, "value");
        const NamedExpr label = planning.expression("label");
        const NamedExpr value = planning.parse("value");
        limit_ = planning.integer("limit", 1, 200);
        setLabels(planning, (value.name == "count(*)" ? "Top values of " : value.name + " by ") + label.name,
                  value.name);
        style = plannedStyle(planning);
        shares_ = planning.text("share") == "show";
        terms.key = asOperand(planning.text("label"));

        aggregation_.addKey({"label", label.expr});
        const Expr total = totalOf(value.expr, takesSnapshots());
        planning.at("value", 0, [&] { aggregation_.addResult({"value", total}); });
        aggregation_.seal();
        const Expr plotted =
            plottable(planning, "value", Expr::column("value"), aggregation_.fields()[1].type);
        bars_ = Projection({{"label", Expr::column("label")}, {"value", plotted}},
                           scopeOf(aggregation_.fields()));
        dependsOnOrder = aggregation_.dependsOnOrder();
    }

private:
    void add(BarState& state, const Table& rows, Device& device) const override {
        state.groups.follow(aggregation_, device);
        state.groups.add(aggregation_.prepare(device, rows));
    }

    decltype(ViewData::content) draw(BarState& state, Device& device) const override {
        state.groups.follow(aggregation_, device);
        const Table all = bars_.run(device, aggregation_.results(device, state.groups.totals()));
        const std::array order{SortKey{1, true}, SortKey{0}};
        const HostTable top = device.download(head(device, device.sort(all, order), limit_));
        BarData data;
        for (int32_t row = 0; row < top.rows && !top.columns[1].isNull(row); ++row) {
            data.keys.push_back(top.columns[0].value(row));
            data.labels.push_back(formatValue(data.keys.back()));
            data.values.push_back(top.columns[1].real(row));
        }
        data.hiddenBars = all.rows.capacity - std::ssize(data.values);
        if (shares_)
            data.total = sumOf(device, all, all.columns[1]);
        state.note = formatCount(all.rows.capacity) + (all.rows.capacity == 1 ? " label" : " labels");
        return data;
    }

    Aggregation aggregation_;
    Projection bars_;
    int64_t limit_ = 0;
    bool shares_ = false;
};

} // namespace

StageType bar() {
    return {
        .name = "bar",
        .title = "Bar chart",
        .category = Category::View,
        .rank = 2,
        .summary = "Compares labels, largest first.",
        .help =
            "The value can be an aggregate over all rows so far, such as sum(bytes). A plain column shows "
            "each label's latest value, or below a Group its total.",
        .output = Output::None,
        .params =
            {
                {.name = "label",
                 .label = "Label",
                 .kind = ParamKind::Expression,
                 .help = "Each value of this gets a bar.",
                 .required = true,
                 .example = "site"},
                {.name = "value",
                 .label = "Value",
                 .kind = ParamKind::Expression,
                 .help = "The length of a bar: a number, or an aggregate.",
                 .fallback = "count(*)"},
                {.name = "limit",
                 .label = "Bars",
                 .kind = ParamKind::Integer,
                 .help = "The most bars to draw.",
                 .fallback = "12",
                 .cosmetic = true},
                {.name = "share",
                 .label = "Share",
                 .kind = ParamKind::Choice,
                 .help = "Each bar's share of the total of all labels.",
                 .fallback = "hide",
                 .choices = {"hide", "show"},
                 .cosmetic = true},
                titleParam(),
                unitParam(),
                scaleParam("scale", "Scale", true),
            },
        .example = {{"label", "site"}, {"value", "max(temp)"}},
        .describe =
            [](const StageSpec& spec) {
                const std::string value = spec.text("value").empty() ? "count(*)" : spec.text("value");
                return spec.text("label").empty() ? "" : value + " by " + spec.text("label");
            },
        .plan = [](Planning& planning) { return std::make_shared<BarPlan>(planning); },
    };
}

} // namespace millrace::stages
