#include "kernels/kernel_source.h"

#include <algorithm>

namespace millrace::cuda {
namespace {

using Node = Program::Node;
using enum Word::Kind;

std::string valueType(Type type) {
    switch (storageType(type)) {
    case Type::Bool: return "bool";
    case Type::Float64: return "double";
    case Type::String: return "Text";
    default: return "int64_t";
    }
}

std::string storedType(Type type) {
    return type == Type::Bool ? "uint8_t" : valueType(type);
}

std::string variable(int node) {
    return "v" + std::to_string(node);
}

/// Writes the statements of a kernel, and lists the words that they read.
class Writer {
public:
    Writer(const Program& program, const std::vector<TextBound>& bounds, std::vector<Word>& words)
        : program_(program), bounds_(bounds), words_(words) {}

    std::string body() {
        std::string text = "    const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;\n";
        text += "    const uint64_t capacity = " + word(Capacity) + ";\n";
        for (int i = 0; i < std::ssize(program_.nodes); ++i)
            text += "    Maybe<" + valueType(program_.nodes[i].type) + "> " + variable(i) + ";\n";
        text += "    if (isLive(row, capacity, " + word(ExactRows) + ")) {\n";
        for (int i = 0; i < std::ssize(program_.nodes); ++i)
            text += "        " + statement(i) + "\n";
        text += "    }\n";
        for (int i = 0; i < std::ssize(program_.outputs); ++i)
            text += "    " + output(i);
        return text;
    }

private:
    std::string word(Word::Kind kind, int index = 0, int column = 0) {
        words_.push_back({kind, index, column});
        return "w[" + std::to_string(words_.size() - 1) + "]";
    }

    std::string statement(int index) {
        const Node& node = program_.nodes[index];
        switch (node.kind) {
        case Node::Kind::Input: return variable(index) + " = " + input(node) + ";";
        case Node::Kind::RowIndex: return variable(index) + " = static_cast<int64_t>(row);";
        case Node::Kind::Call: return call(index);
        case Node::Kind::Constant: break;
        }
        return program_.constants[node.index].isNull() ? "" : variable(index) + " = " + constant(node) + ";";
    }

    std::string input(const Node& node) {
        std::string value = word(InputValues, node.index);
        if (hasOffsets(node.type))
            value = "loadText(" + value + ", " + (offsets_[node.index] = word(InputOffsets, node.index)) +
                    ", row)";
        else
            value = "load<" + storedType(node.type) + ">(" + value + ", row)" +
                    (node.type == Type::Bool ? " != 0" : "");
        return "{" + value + ", loadValid(" + word(InputValidity, node.index) + ", row)}";
    }

    std::string constant(const Node& node) {
        const std::string bits = word(Constant, node.index);
        if (hasOffsets(node.type))
            return "Text{at<const char>(" + bits + "), static_cast<int32_t>(" +
                   word(ConstantSize, node.index) + ")}";
        return node.type == Type::Float64 ? "doubleOf(" + bits + ")"
                                          : "static_cast<" + valueType(node.type) + ">(" + bits + ")";
    }

    std::string call(int index) {
        const Node& node = program_.nodes[index];
        const RowFunction& function = *node.function;
        std::string guard = "true";
        std::string args = function.writes ? "out" : "";
        for (int i = 0; i < function.arity; ++i) {
            const std::string arg = variable(node.args[i]);
            args += (args.empty() ? "" : ", ") + arg + (function.takesNull[i] ? "" : ".value");
            if (!function.takesNull[i])
                guard += " & " + arg + ".valid";
        }
        const std::string called = "sql::" + std::string(function.symbol) + "(" + args + ")";
        // Null rows are computed too: a branch at every node makes a long program very slow to compile.
        if (!function.writes)
            return variable(index) + " = " + called + ";\n        " + variable(index) + ".valid &= " + guard +
                   ";";
        return "if (" + guard + ") { TextWriter out{" + room(index) + ", 0}; " +
               (function.givesNull ? "if (" + called + ") " : called + "; ") + variable(index) +
               " = Text{out.data, out.size}; }";
    }

    std::string room(int index) {
        std::string address = word(Room, index);
        address += " + row * " + word(RoomFixed, index);
        for (const auto& [column, times] : bounds_[index].times)
            address +=
                " + load<int32_t>(" + offsets_.at(column) + ", row) * " + word(RoomTimes, index, column);
        return "at<char>(" + address + ")";
    }

    std::string output(int index) {
        const int node = program_.outputs[index];
        const Type type = program_.nodes[node].type;
        std::string text = (hasOffsets(type) ? "storeText(" : "store<" + storedType(type) + ">(") +
                           word(OutputValues, index);
        if (hasOffsets(type))
            text += ", " + word(OutputOffsets, index);
        const std::string rest = ", row, capacity, " + variable(node);
        return text + rest + ");\n    storeValid(" + word(OutputValidity, index) + rest + ".valid);\n";
    }

    const Program& program_;
    const std::vector<TextBound>& bounds_;
    std::vector<Word>& words_;
    std::map<int, std::string> offsets_; ///< The word of each input column that has them.
};

TextBound boundOfCall(const Program& program, const Node& node, const std::vector<TextBound>& earlier) {
    const bool writes = node.function->writes;
    const millrace::Room room = writes ? program.roomOf(node) : millrace::Room{};
    TextBound bound{static_cast<double>(room.fixed)};
    for (int i = 0; i < node.arity(); ++i) {
        // What does not write returns a part of one of its arguments.
        const auto include = [&](double& total, double part) {
            total = writes ? total + part * static_cast<double>(room.times[i]) : std::max(total, part);
        };
        const TextBound& arg = earlier[node.args[i]];
        include(bound.fixed, arg.fixed);
        for (const auto& [column, times] : arg.times)
            include(bound.times[column], times);
    }
    return bound;
}

} // namespace

std::vector<TextBound> textBounds(const Program& program) {
    std::vector<TextBound> bounds(program.nodes.size());
    for (size_t i = 0; i < bounds.size(); ++i) {
        const Node& node = program.nodes[i];
        if (!hasOffsets(node.type))
            continue;
        if (node.kind == Node::Kind::Input)
            bounds[i].times[node.index] = 1;
        else if (node.kind == Node::Kind::Call)
            bounds[i] = boundOfCall(program, node, bounds);
        else if (const auto* text = std::get_if<std::string>(&program.constants[node.index].data))
            bounds[i].fixed = static_cast<double>(text->size());
    }
    return bounds;
}

KernelSource::KernelSource(const Program& program, const std::vector<TextBound>& bounds) {
    const std::string body = Writer(program, bounds, words).body();
    const std::string type =
        takesWordsByValue() ? "Words<" + std::to_string(words.size()) + ">" : "uint64_t*";
    text = "namespace millrace::rows::sql {\nextern \"C\" __global__ void evaluate(const " + type +
           " w) {\n" + body + "}\n}\n";
}

} // namespace millrace::cuda
