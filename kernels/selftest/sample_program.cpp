#include "kernels/selftest/sample_program.h"

#include "kernels/cpu/expr/lift.h"
#include "kernels/cpu/expr/simd.h"
#include "kernels/rows/sql/arithmetic.h"
#include "kernels/rows/sql/logic.h"
#include "kernels/rows/sql/strings.h"

namespace millrace::selftest {
namespace {

using Kind = Program::Node::Kind;

Room roomForBoth(const ConstantSizes& /*sizes*/) {
    return {0, {1, 1}};
}

const RowFunction multiplyIntegers = MILLRACE_ROW_FUNCTION(multiplyIntegers);
const RowFunction addIntegers = MILLRACE_ROW_FUNCTION(addIntegers);
const RowFunction multiplyReals = MILLRACE_ROW_FUNCTION(multiplyReals).withSimd(cpu::simd::multiplyReals);
const RowFunction addReals = MILLRACE_ROW_FUNCTION(addReals).withSimd(cpu::simd::addReals);
const RowFunction divideReals = MILLRACE_ROW_FUNCTION(divideReals);
const RowFunction lessReal = MILLRACE_ROW_FUNCTION(less<double, double>).withSimd(cpu::simd::lessReals);
const RowFunction floorDivide = MILLRACE_ROW_FUNCTION(floorDivide);
const RowFunction logicalOr = MILLRACE_ROW_FUNCTION(logicalOr);
const RowFunction chooseText = MILLRACE_ROW_FUNCTION(choose<rows::Text>);
const RowFunction left = MILLRACE_ROW_FUNCTION(left);
const RowFunction putBoth = MILLRACE_ROW_FUNCTION(putBoth).withRoom(roomForBoth);

struct Builder {
    Program program;

    int add(const Program::Node& node) {
        program.nodes.push_back(node);
        return static_cast<int>(program.nodes.size()) - 1;
    }
    int input(int column) { return add({Kind::Input, sampleTypes.at(column), column}); }
    int constant(const Value& value) {
        program.constants.push_back(value);
        return add({Kind::Constant, value.type, static_cast<int>(program.constants.size()) - 1});
    }
    int call(const RowFunction& function, int a, int b, int c = 0) {
        return add({Kind::Call, function.result, 0, &function, {a, b, c}});
    }
    int scaled(int real, double factor) {
        const int product = call(multiplyReals, real, constant(Value::real(factor)));
        return call(addReals, product, constant(Value::real(32)));
    }
};

} // namespace

Program sampleProgram(int variant) {
    Builder build;
    const int integer = build.input(0);
    const int real = build.input(1);
    const int text = build.input(2);
    const int flag = build.input(3);
    const int product = build.call(multiplyIntegers, integer, build.constant(Value::integer(3 + variant)));
    // A fused multiply-add would round this differently.
    const int scaled = build.scaled(real, 1.8 + variant);
    const int either = build.call(logicalOr, flag, build.call(lessReal, real, scaled));
    const int suffix = build.constant(Value::text(std::string(variant, '-') + "é"));
    const int joined = build.call(putBoth, text, suffix);
    const int start = build.call(left, text, build.constant(Value::integer(2)));
    build.program.outputs = {build.call(addIntegers, product, build.add({Kind::RowIndex, Type::Int64})),
                             build.call(divideReals, scaled, real),
                             either,
                             build.call(chooseText, either, joined, start),
                             text,
                             suffix,
                             build.constant(Value::null(Type::Float64))};
    return build.program;
}

Program arithmeticProgram() {
    Builder build;
    const int scaled = build.scaled(build.input(1), 1.8);
    build.program.outputs = {scaled, build.call(lessReal, build.constant(Value::real(70)), scaled)};
    return build.program;
}

Program hotMinuteProgram() {
    Builder build;
    build.program.outputs = {build.call(lessReal, build.constant(Value::real(70)), build.input(1)),
                             build.call(floorDivide, build.input(0), build.constant(Value::integer(60'000)))};
    return build.program;
}

} // namespace millrace::selftest
