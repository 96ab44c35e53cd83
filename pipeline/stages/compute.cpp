#include "pipeline/plan/fusion.h"
#include "pipeline/plan/table_tools.h"
#include "pipeline/plan/tensor_facts.h"

#include <algorithm>

namespace millrace::stages {
namespace {

bool mentions(const Expr& expr, const std::vector<NamedExpr>& made) {
    if (expr.kind == Expr::Kind::Column)
        return std::ranges::count(made, expr.name, &NamedExpr::name) > 0;
    return std::ranges::any_of(expr.args, [&](const Expr& argument) { return mentions(argument, made); });
}

class ComputePlan final : public StagePlan, public Fusable {
public:
    explicit ComputePlan(Planning& planning) {
        if (!planning.has("select") && !planning.has("keep"))
            planning.fail("select", "Compute needs a column to select, such as temp * 1.8 + 32 as temp_f, or "
                                    "columns to keep.");
        output = planning.input();
        passesColumns = true;

        const Scope input = planning.scope();
        const Scope scope = [&](const Expr& column) {
            refusePartOfComputed(output, column);
            return makes.contains(column.name) ? output.find(column.name)->type : input(column);
        };
        // Entries are fused into one program until one uses the result of another.
        std::vector<NamedExpr> fused;
        std::map<std::string, Type> inputTypes;
        const auto closeProgram = [&] {
            if (!fused.empty())
                programs_.emplace_back(fused, [&](const Expr& column) { return inputTypes.at(column.name); });
            fused.clear();
            inputTypes.clear();
        };
        planning.forEachExpression("select", [&](NamedExpr entry) {
            if (mentions(entry.expr, fused))
                closeProgram();
            const TensorFacts* known =
                entry.expr.kind == Expr::Kind::Column ? factsOf(output, entry.expr.name) : nullptr;
            std::optional<TensorFacts> copied = known != nullptr ? std::optional(*known) : std::nullopt;
            make({entry.name, typeOf(entry.expr, [&](const Expr& column) {
                      return inputTypes[column.name] = scope(column);
                  })});
            if (copied) {
                copied->name = entry.name;
                describeTensor(output, std::move(*copied));
            }
            fused.push_back(std::move(entry));
        });
        closeProgram();
        if (planning.has("keep"))
            keepOnly(planning.columns("keep", scope));
    }

    void process(StageState& /*state*/, Batch& batch, const StageContext& context) const override {
        if (batch.rows)
            for (const Projection& program : programs_)
                for (Column& column : program.takeOrRun(context.device, *batch.rows).columns)
                    putColumn(*batch.rows, std::move(column));
    }

    std::vector<Projection::Link> links() const override {
        std::vector<Projection::Link> links;
        links.reserve(programs_.size());
        for (const Projection& program : programs_)
            links.push_back({&program, true});
        return links;
    }

private:
    void keepOnly(std::vector<Field> kept) {
        output.columns = std::move(kept);
        output.schema = nullptr;
        const auto isKept = [&](const std::string& name) {
            return std::ranges::count(output.columns, name, &Field::name) > 0;
        };
        std::erase_if(output.hidden,
                      [&](const Field& field) { return isKept(field.name) || !metadataType(field.name); });
        std::erase_if(output.keys, std::not_fn(isKept));
    }

    std::vector<Projection> programs_;
};

} // namespace

StageType compute() {
    return {
        .name = "compute",
        .title = "Compute",
        .category = Category::Shape,
        .rank = 1,
        .summary = "Adds, replaces and drops columns.",
        .help =
            "Entries are taken in order, so each can use those before it. A message's metadata can still be "
            "read below a keep, but is written only if it is listed there.",
        .params = {{.name = "select",
                    .label = "Select",
                    .kind = ParamKind::Expressions,
                    .help = "Columns to add or replace, each as: expression as name.",
                    .example = "temp * 1.8 + 32 as temp_f"},
                   {.name = "keep",
                    .label = "Keep",
                    .kind = ParamKind::Columns,
                    .help = "The only columns to pass on, in this order.",
                    .example = "all columns"}},
        .example = {{"select", TextList{"temp * 1.8 + 32 as temp_f"}},
                    {"keep", TextList{"sensor", "temp_f"}}},
        .describe =
            [](const StageSpec& spec) {
                const std::string keep = spec.text("keep");
                return !spec.text("select").empty() || keep.empty() ? spec.text("select") : "keep " + keep;
            },
        .plan = [](Planning& planning) { return std::make_shared<ComputePlan>(planning); },
    };
}

} // namespace millrace::stages
