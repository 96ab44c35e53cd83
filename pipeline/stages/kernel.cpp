#include "kernels/kernel_host.h"
#include "pipeline/kernel/templates.h"
#include "pipeline/kernel/user_kernel.h"
#include "pipeline/stages/state/keys.h"
#include "pipeline/stages/tensor/features.h"
#include "pipeline/text/text.h"
#include "pipeline/timing/step_times.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <deque>
#include <numeric>

namespace millrace::stages {
namespace {

using Role = KernelParam::Role;

/// The latest rows that are kept for inspection, and the most that are tried before a launch on a device.
constexpr int32_t sampledRows = 1'024;

struct KernelState : SimulatingState {
    bool tried = false;
    bool interpreted = false;
    std::deque<Table> recent;
    int64_t recentRows = 0;
    bool changed = false;
    std::shared_ptr<const ViewData> sample;
};

KernelLaunch plannedLaunch(Planning& planning) {
    planning.text("source");
    // As it was typed, so that the lines keep their numbers.
    KernelLaunch launch{UserKernel::compile(planning.list("source").front()),
                        static_cast<unsigned>(planning.integer("block", 1, 1'024))};
    if (!launch.kernel->errors.empty())
        planning.fail("source", launch.kernel->errors.front().what());
    try {
        launch.values = parseKernelValues(planning.list("values"));
    } catch (const std::invalid_argument& error) {
        planning.fail("values", error.what());
    }
    for (const auto& [name, value] : launch.values)
        if (std::ranges::none_of(launch.kernel->params, [&name = name](const KernelParam& param) {
                return param.name == name && param.role == Role::Value;
            }))
            planning.warn("values", fmt::format("The kernel has no number called {}.", name));
    if (const auto fault = launch.tryOut())
        planning.fail("source", fmt::format("{} It was tried on {} rows whose inputs are all 1.",
                                            fault->what(), launch.threads + 3));
    return launch;
}

class KernelPlan final : public StagePlan {
public:
    explicit KernelPlan(Planning& planning) : launch_(plannedLaunch(planning)) {
        const std::vector<NamedExpr> given = expressionsOf(planning, "columns");
        std::vector<NamedExpr> operands;
        for (const KernelParam& param : launch_.kernel->params) {
            if (param.role == Role::Output)
                outputs_.push_back({param.name, itemType(param.element)});
            if (param.role != Role::Input)
                continue;
            const auto own = std::ranges::find(given, param.name, &NamedExpr::name);
            const Expr& read =
                operands
                    .emplace_back(own != given.end() ? *own : NamedExpr{param.name, Expr::column(param.name)})
                    .expr;
            planning.at("columns", 0, [&] {
                if (const Type type = typeOf(read, planning.scope()); type > Type::Timestamp)
                    throw ExprError(fmt::format("A kernel takes numbers, bools and times, but {} is {}.",
                                                param.name, typeName(type)),
                                    {});
            });
        }
        inputs_ = operands.size();
        for (const std::string name : {"_partition", "_offset"})
            if (planning.input().messages)
                operands.push_back({name, Expr::column(name)});
        operands_ = Projection(operands, planning.scope());
        output = planning.input();
        for (const Field& field : outputs_)
            make(field);
        passesColumns = true;
    }

    std::unique_ptr<StageState> makeState() const override { return std::make_unique<KernelState>(); }

    void process(StageState& anyState, Batch& batch, const StageContext& context) const override {
        auto& state = static_cast<KernelState&>(anyState);
        Device& device = context.device;
        if (batch.rows) {
            batch.rows->rows = {device.count(batch.rows->rows)};
            const Table operands = operands_.run(device, *batch.rows);
            const PresentRows present(device, operands);
            present.fill(*batch.rows, outputs_, [&] {
                Table rows{{present.count()}};
                for (size_t index = 0; index < operands.columns.size(); ++index)
                    rows.columns.push_back(present[index]);
                remember(state, rows, device);
                return run(state, rows, device);
            });
        }
        if ((batch.refresh || batch.finished) && std::exchange(state.changed, false))
            publish(state, device);
    }

    void report(StageState& anyState, StageStatus& status) const override {
        const auto& state = static_cast<const KernelState&>(anyState);
        status.view = state.sample;
        status.note = fmt::format("blocks of {}", launch_.threads);
        if (state.interpreted)
            status.ranOn = "SIM";
    }

private:
    HostTable interpret(const HostTable& inputs, bool detectRaces) const {
        sim::Sandbox sandbox = launch_.prepare(inputs);
        sandbox.detectRaces = detectRaces;
        if (const auto fault = launch_.run(sandbox))
            throw StateLimit(fmt::format("{} The batch had {} rows.", fault->what(), inputs.rows));
        return launch_.outputsOf(sandbox, inputs.rows);
    }

    std::vector<Column> run(KernelState& state, const Table& rows, Device& device) const {
        auto* host = dynamic_cast<KernelHost*>(&device);
        const Table inputs = columnsOf(rows, 0, inputs_);
        state.interpreted = host == nullptr;
        state.simulated = state.interpreted || !state.tried;
        if (host == nullptr)
            return device.upload(interpret(device.download(inputs), !std::exchange(state.tried, true)))
                .columns;
        // A fault on the device would cost its context, and every other stage with it.
        if (!std::exchange(state.tried, true))
            interpret(device.download(compact(device, head(device, inputs, sampledRows))), true);
        return launchOn(*host, inputs, device.tensors());
    }

    std::vector<Column> launchOn(KernelHost& host, const Table& inputs, TensorUnit& unit) const {
        const int32_t rows = inputs.rows.capacity;
        const std::vector<KernelParam>& params = launch_.kernel->params;
        std::vector<Dense> blocks(params.size());
        std::vector<uint64_t> words(params.size());
        std::vector<void*> arguments;
        for (size_t index = 0; index < params.size(); ++index) {
            const KernelParam& param = params[index];
            const TensorType type{param.element, {}};
            if (param.role == Role::Input)
                blocks[index] = pack(unit, std::array{Part{*inputs.find(param.name)}}, rows, type);
            else if (param.role == Role::Output)
                blocks[index] = {type, rows, unit.writeAll(std::vector<char>(rows * type.bytes()))};
            words[index] = reinterpret_cast<uint64_t>(blocks[index].values.as<void>());
            if (!blocks[index].values)
                std::ranges::copy(launch_.valueOf(param, rows), reinterpret_cast<char*>(&words[index]));
            arguments.push_back(&words[index]);
        }
        try {
            host.launch(launch_.kernel->source, launch_.kernel->entry, launch_.blocksFor(rows),
                        launch_.threads, arguments);
        } catch (const std::invalid_argument& error) {
            throw StateLimit(error.what());
        }
        std::vector<Column> columns;
        for (size_t index = 0; index < params.size(); ++index)
            if (params[index].role == Role::Output)
                columns.push_back(takeItem(unit, blocks[index], 0));
        return columns;
    }

    static Table lastOf(const Table& rows, Device& device) {
        std::vector<int32_t> places(std::min(rows.rows.capacity, sampledRows));
        std::iota(places.begin(), places.end(), rows.rows.capacity - static_cast<int32_t>(places.size()));
        return rows.rows.capacity <= sampledRows ? rows : rowsAt(device, rows, places);
    }

    static void remember(KernelState& state, const Table& rows, Device& device) {
        state.recentRows += state.recent.emplace_back(lastOf(rows, device)).rows.capacity;
        for (; state.recentRows - state.recent.front().rows.capacity >= sampledRows; state.recent.pop_front())
            state.recentRows -= state.recent.front().rows.capacity;
        state.changed = true;
    }

    void publish(KernelState& state, Device& device) const {
        std::vector<Table> parts;
        parts.reserve(state.recent.size());
        for (const Table& part : state.recent)
            parts.push_back(conform(device, part, operands_.fields()));
        state.recent = {lastOf(device.concat(parts), device)};
        state.recentRows = state.recent.front().rows.capacity;
        state.sample = std::make_shared<const ViewData>(
            ViewData{.content = TableData{device.download(state.recent.front())}});
    }

    KernelLaunch launch_;
    Projection operands_; ///< The inputs, and then where each row came from.
    size_t inputs_ = 0;
    std::vector<Field> outputs_;
};

std::string describe(const StageSpec& spec) {
    static const RE2 name(R"(__global__[^{]*?(\w+)\s*\([^()]*\)\s*\{)", RE2::Latin1);
    std::string found = "CUDA C++";
    RE2::PartialMatch(spec.text("source"), name, &found);
    return spec.text("values").empty() ? found : found + ", " + spec.text("values");
}

} // namespace

StageType kernel() {
    return {
        .name = "kernel",
        .title = "Kernel",
        .category = Category::Shape,
        .rank = 9,
        .summary = "Runs CUDA C++ that you write, with a thread for each row.",
        .help = "The kernel's parameters declare its columns. It runs on the GPU, or without one on the "
                "simulator. "
                "A row with a null input is left out of the launch, and gets nulls.",
        .params = {{.name = "source",
                    .label = "Source",
                    .help = "One __global__ function. int n is the number of rows, a const pointer a column "
                            "to read, any "
                            "other pointer a column to write, and any other number a value to set.",
                    .required = true},
                   {.name = "columns",
                    .label = "Columns",
                    .kind = ParamKind::Expressions,
                    .help = "What each const pointer holds, as: expression as name. Otherwise it is the "
                            "column of its name.",
                    .example = "by name"},
                   {.name = "values",
                    .label = "Values",
                    .kind = ParamKind::Names,
                    .help = "The kernel's numbers, as: name = 2.",
                    .example = "as in its comments"},
                   {.name = "block",
                    .label = "Block",
                    .kind = ParamKind::Integer,
                    .help = "The threads of each block.",
                    .fallback = "128",
                    .choices = {"32", "64", "128", "256", "512", "1024"}}},
        .example =
            {{"source",
              "__global__ void twice(int n, const float* temp, float* y) { int i = blockIdx.x * blockDim.x + "
              "threadIdx.x; if (i < n) y[i] = 2 * temp[i]; }"}},
        .describe = describe,
        .plan =
            [](Planning& planning) {
                if (const TextList numbers = likelyFeatures(planning.input()); !planning.has("source")) {
                    planning.propose("source", kernelTemplates().front().source);
                    planning.propose("columns",
                                     TextList{(numbers.empty() ? "1" : numbers.front()) + " as x"});
                }
                return std::make_shared<KernelPlan>(planning);
            },
    };
}

} // namespace millrace::stages
