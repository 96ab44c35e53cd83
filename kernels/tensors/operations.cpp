#include "kernels/tensors/operations.h"

#include "kernels/device.h"

namespace millrace {
namespace {

Element elementOf(Type type) {
    return type == Type::Float64 ? Element::Float64 : type == Type::Bool ? Element::Bool : Element::Int64;
}

Column allocateColumn(TensorUnit& unit, const char* name, Type type, int64_t rows) {
    return {name, type, unit.allocate(rows * valueBytes(type))};
}

} // namespace

Dense pack(TensorUnit& unit, std::span<const Part> parts, int32_t rows, const TensorType& type) {
    Dense block{type, rows, unit.allocate(rows * type.bytes())};
    int64_t first = 0;
    for (const auto& [column, own] : parts) {
        const bool tensors = column.type == Type::Tensor;
        const auto items = static_cast<int32_t>(tensors ? own.items() : 1);
        unit.forEach(rows, items,
                     steps::Pack{tensors ? own.element : elementOf(column.type), column.values.as<void>(),
                                 column.offsets.as<int32_t>(), type.element, block.values.as<void>(),
                                 type.items(), first});
        first += items;
    }
    return block;
}

Dense packFloats(TensorUnit& unit, const Part& part, int32_t rows) {
    return pack(unit, {&part, 1}, rows, {Element::Float32, part.type.dims});
}

Column unpack(TensorUnit& unit, const Dense& block) {
    const size_t rowBytes = block.type.columnBytes();
    if (rowBytes * block.rows >= INT32_MAX)
        throw DeviceError(std::to_string(block.rows) + " tensors of " + block.type.text() +
                          " would be in one column, and the limit is 2 GiB.");
    Column column{"", Type::Tensor, unit.allocate(rowBytes * block.rows)};
    column.offsets = unit.allocate(sizeof(int32_t) * (block.rows + size_t{1}));
    unit.forEach(block.rows,
                 static_cast<int32_t>((rowBytes - sizeof(TensorHeader)) / elementBytes(block.type.element)),
                 steps::Unpack{block.type.header(), block.values.as<void>(),
                               static_cast<int32_t>(block.type.items()), static_cast<int32_t>(rowBytes),
                               column.values.as<void>(), column.offsets.as<int32_t>()});
    return column;
}

Type itemType(Element element) {
    return element == Element::Bool ? Type::Bool : isWhole(element) ? Type::Int64 : Type::Float64;
}

Column takeItem(TensorUnit& unit, const Dense& block, int64_t index) {
    Column column = allocateColumn(unit, "", itemType(block.type.element), block.rows);
    unit.forEach(block.rows, 1,
                 steps::TakeItem{block.type.element, block.values.as<void>(), block.type.items(), index,
                                 elementOf(column.type), column.values.as<void>()});
    return column;
}

TensorType preparedType(const PrepareRule& rule) {
    const auto [width, height, fit] = rule.framing;
    return {Element::Float32, rule.channelsLast ? std::vector{height, width, rule.channelCount()}
                                                : std::vector{rule.channelCount(), height, width}};
}

Dense prepare(TensorUnit& unit, const Column& pictures, int32_t rows, const PrepareRule& rule) {
    const TensorType type = preparedType(rule);
    Dense block{type, rows, unit.allocate(rows * type.bytes())};
    unit.forEach(rows, rule.framing.width * rule.framing.height,
                 steps::Prepare{rule, pictures.values.as<void>(), pictures.offsets.as<int32_t>(),
                                block.values.as<float>()});
    return block;
}

Table bestClasses(TensorUnit& unit, const Dense& scores, int32_t most, steps::Softmax softmax) {
    const auto classes = static_cast<int32_t>(scores.type.items());
    const Buffer candidates = unit.allocate(sizeof(Candidate) * scores.rows * classes);
    unit.forEach(scores.rows, classes,
                 steps::ClassCandidate{scores.values.as<float>(), classes, candidates.as<Candidate>()});
    const Buffer picked = unit.pick(candidates, scores.rows, classes, {most});
    const int32_t rows = scores.rows * most;
    Table best{{rows},
               {allocateColumn(unit, "class", Type::Int64, rows),
                allocateColumn(unit, "score", Type::Float64, rows)}};
    unit.forEach(scores.rows, most,
                 steps::ClassColumns{scores.values.as<float>(), classes, softmax, picked.as<Candidate>(),
                                     most, best.columns[0].values.as<int64_t>(),
                                     best.columns[1].values.as<double>()});
    return best;
}

Table bestBoxes(TensorUnit& unit, const DetectInput& input, const DetectRule& rule) {
    const int32_t frames = input.output.rows;
    const Buffer wanted = unit.writeAll(input.wanted);
    const Buffer candidates = unit.allocate(sizeof(Candidate) * frames * rule.anchors);
    unit.forEach(frames, rule.anchors,
                 steps::BoxCandidate{rule, input.output.values.as<float>(), input.scores.values.as<float>(),
                                     wanted.as<uint8_t>(), candidates.as<Candidate>()});
    const Buffer picked = unit.pick(candidates, frames, rule.anchors, rule.pick);

    const int32_t rows = frames * rule.pick.most;
    Table boxes{{rows}, {allocateColumn(unit, "class", Type::Int64, rows)}};
    for (const char* name : {"score", "x1", "y1", "x2", "y2"})
        boxes.columns.push_back(allocateColumn(unit, name, Type::Float64, rows));
    const auto reals = [&](size_t index) { return boxes.columns[index].values.as<double>(); };
    const Column pictures = input.pictures != nullptr ? *input.pictures : Column();
    unit.forEach(frames, rule.pick.most,
                 steps::BoxColumns{rule,
                                   picked.as<Candidate>(),
                                   pictures.values.as<void>(),
                                   pictures.offsets.as<int32_t>(),
                                   boxes.columns[0].values.as<int64_t>(),
                                   reals(1),
                                   {reals(2), reals(3), reals(4), reals(5)}});
    return boxes;
}

} // namespace millrace
