#include "pipeline/plan/table_tools.h"
#include "pipeline/plan/tensor_facts.h"
#include "pipeline/stages/state/held_rows.h"
#include "pipeline/stages/state/limit.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace millrace::stages {
namespace {

struct UnionState : StageState {
    struct Port {
        HeldRows held;
        std::vector<PartitionProgress> partitions;
        bool began = false; ///< It has had rows or has finished, so its columns are known.
        bool finished = false;
    };

    std::vector<Port> ports;
    /// Partition `i` of port `p` is at `i * ports.size() + p`, so that each port's may grow.
    std::vector<PartitionProgress> partitions;
    std::map<std::string, Type> given; ///< The types of the columns that have gone out.
    bool overflowed = false;
    bool finished = false;
};

template <class Item>
void mergeByName(std::vector<Item>& into, const std::vector<Item>& items) {
    for (const Item& item : items) {
        if (const auto same = std::ranges::find(into, item.name, &Item::name); same != into.end())
            same->type = commonType(same->type, item.type);
        else
            into.push_back(item);
    }
}

Shape mergedShape(const std::vector<Shape>& inputs) {
    Shape shape{.messages = std::ranges::all_of(inputs, &Shape::messages),
                .lanes = true,
                .repeats = true,
                .bounded = std::ranges::all_of(inputs, &Shape::bounded),
                .keys = inputs[0].keys};
    std::optional<Schema> schema;
    for (const Shape& input : inputs) {
        mergeByName(shape.columns, input.columns);
        mergeByName(shape.hidden, input.hidden);
        shape.computed.insert(input.computed.begin(), input.computed.end());
        if (!input.schema)
            continue;
        shape.partlyUnread = shape.partlyUnread || input.unread();
        if (schema)
            mergeByName(schema->fields, input.schema->fields);
        else
            schema = *input.schema;
    }
    if (schema)
        shape.schema = std::make_shared<const Schema>(*schema);
    for (const auto& facts : inputs[0].tensors)
        if (std::ranges::all_of(inputs, [&](const Shape& input) {
                const TensorFacts* own = factsOf(input, facts->name);
                return own != nullptr && own->type == facts->type && own->framing == facts->framing;
            }))
            shape.tensors.push_back(facts);
    return shape;
}

PartitionProgress asOne(std::span<const PartitionProgress> partitions) {
    const auto all = [&](bool PartitionProgress::* flag) {
        return std::ranges::all_of(partitions,
                                   [&](const PartitionProgress& at) { return at.*flag || at.finished; });
    };
    return {.atEnd = all(&PartitionProgress::atEnd),
            .finished = all(&PartitionProgress::finished),
            .keepingUp = all(&PartitionProgress::keepingUp)};
}

/// The stages below can follow a column from null and from integers to floats, but not to text.
void checkTypes(UnionState& state, const std::vector<Field>& fields) {
    for (const Field& field : fields) {
        const Type before = std::exchange(state.given[field.name], field.type);
        if (field.type == Type::String && before != Type::String && before != Type::Null)
            throw StateLimit(fmt::format("Column {} has gone out as {}, and another input now has it with "
                                         "another type. Cast it to one type above this stage.",
                                         field.name, typeName(before)));
    }
}

class UnionPlan final : public StatefulPlan<UnionState> {
public:
    explicit UnionPlan(Planning& planning) : limit_(planning) {
        for (const Shape* input : planning.inputs())
            inputs_.push_back(*input);
        output = mergedShape(inputs_);
        passesColumns = true;
        holdsRows = output.bounded;
    }

private:
    void step(UnionState& state, Batch& batch, const StageContext& context) const override {
        Device& device = context.device;
        state.ports.resize(inputs_.size());
        bool moved = false;
        int64_t held = 0;
        for (size_t index = 0; index < inputs_.size(); ++index) {
            if (const Batch* arrived = context.ports[index]) {
                take(state.ports[index], index, *arrived, context);
                moved = moved || !arrived->partitions.empty() || arrived->finished;
            }
            held += state.ports[index].held.size();
        }
        state.overflowed = state.overflowed || (output.bounded && held > limit_.most());

        const std::vector<Field> fields = neededFields(output, context.wanted);
        const bool inTurn = output.bounded && !state.overflowed && !batch.closing;
        bool free = !inTurn || std::ranges::all_of(state.ports, &UnionState::Port::began);
        HeldRows due;
        for (size_t index = 0; index < inputs_.size(); ++index) {
            UnionState::Port& port = state.ports[index];
            if (free && port.held.size() > 0)
                due.add(device, port.held.take(device, fields));
            showProgress(state, index, free);
            free = free && (!inTurn || port.finished);
        }
        if (due.size() > 0)
            checkTypes(state, fields);
        batch.rows = due.size() > 0 ? std::optional(due.take(device, fields)) : std::nullopt;
        batch.partitions = moved || batch.rows ? std::span(state.partitions) : std::span<PartitionProgress>();
        const bool finished = std::ranges::all_of(state.ports, &UnionState::Port::finished);
        batch.finished = finished && !state.finished;
        state.finished = finished;
    }

    void take(UnionState::Port& port, size_t index, const Batch& arrived, const StageContext& context) const {
        const bool lanes = inputs_[index].lanes;
        if (!arrived.partitions.empty())
            port.partitions = lanes ? std::vector(arrived.partitions.begin(), arrived.partitions.end())
                                    : std::vector{asOne(arrived.partitions)};
        // The rest of the raw batch may come only after a step of another source.
        for (PartitionProgress& at : port.partitions)
            if (arrived.partial)
                at.atEnd = at.finished = at.keepingUp = false;
        port.finished = port.finished || arrived.finished;
        port.began = port.began || arrived.rows || arrived.finished;
        if (!arrived.rows)
            return;
        Table rows = conform(context.device, *arrived.rows, neededFields(inputs_[index], context.wanted));
        if (context.wanted.names.contains(laneColumn)) {
            const Column own = compute(context.device, rows, lanes ? "_lane * $0 + $1" : "$1",
                                       {std::ssize(inputs_), static_cast<int64_t>(index)});
            putColumn(rows, renamed(own, std::string(laneColumn)));
        }
        port.held.add(context.device, rows);
    }

    /// A port whose rows are held back, or that has not been heard from, keeps event time from moving on.
    static void showProgress(UnionState& state, size_t index, bool free) {
        const size_t ports = state.ports.size();
        const std::vector<PartitionProgress>& own = state.ports[index].partitions;
        const size_t needed = std::max<size_t>(own.size(), 1) * ports;
        state.partitions.resize(std::max(state.partitions.size(), needed), {.atEnd = true, .finished = true});
        state.partitions[index] = {.finished = free && state.ports[index].finished};
        for (size_t lane = 0; lane < own.size(); ++lane)
            state.partitions[lane * ports + index] = free ? own[lane] : PartitionProgress{};
    }

    void describe(UnionState& state, StageStatus& status) const override {
        int64_t held = 0;
        for (const UnionState::Port& port : state.ports)
            held += port.held.size();
        status.rowsIn = status.rowsOut + held;
        status.note = held > 0 ? formatCount(static_cast<double>(held)) + " waiting"
                               : formatCount(static_cast<double>(status.rowsOut)) + " rows";
        if (state.overflowed)
            status.diagnostics.push_back(
                {.severity = Diagnostic::Severity::Warning,
                 .message =
                     fmt::format("More than {} rows waited for their turn, so the inputs are now mixed as "
                                 "they come. No row is lost. Raise max_state to keep them in order.",
                                 limit_.most()),
                 .param = "max_state"});
    }

    std::vector<Shape> inputs_;
    Limit limit_;
};

} // namespace

StageType unionAll() {
    ParamType limit = limitParam("");
    limit.help = "The most rows that wait for their turn. Beyond that the inputs are mixed as they come.";
    return {
        .name = "union",
        .title = "Union",
        .category = Category::Shape,
        .rank = 7,
        .summary = "Merges the rows of several streams.",
        .help =
            "Columns are matched by name, and one that an input lacks is null there. Integers and floats "
            "give "
            "floats, and any other mix gives text. Live rows pass as they come. If all inputs are bounded, "
            "each follows the one before it, as in SQL's UNION ALL. Read _topic to tell them apart.",
        .inputs = 2,
        .mostInputs = 8,
        .acceptsSnapshots = false,
        .output = Output::Rows,
        .params = {limit},
        .describe = [](const StageSpec& spec) { return fmt::format("{}", fmt::join(spec.inputs, " + ")); },
        .plan = [](Planning& planning) { return std::make_shared<UnionPlan>(planning); },
    };
}

} // namespace millrace::stages
