#include "pipeline/expr/check/term.h"

#include <algorithm>
#include <array>

namespace millrace::expr {
namespace {

struct TypeFacts {
    SqlType type;
    Type column;
    std::string_view noun;
};

constexpr std::array facts{
    TypeFacts{SqlType::Null, Type::Null, "null"},
    TypeFacts{SqlType::Bool, Type::Bool, "a bool"},
    TypeFacts{SqlType::Int, Type::Int64, "an integer"},
    TypeFacts{SqlType::Real, Type::Float64, "a float"},
    TypeFacts{SqlType::Time, Type::Timestamp, "a timestamp"},
    TypeFacts{SqlType::String, Type::String, "a string"},
    TypeFacts{SqlType::Bytes, Type::Bytes, "bytes"},
    TypeFacts{SqlType::List, Type::List, "a list"},
    TypeFacts{SqlType::Tensor, Type::Tensor, "a tensor"},
    TypeFacts{SqlType::Interval, Type::Int64, "an interval"},
    TypeFacts{SqlType::Months, Type::Int64, "an interval of months"},
};

} // namespace

SqlType sqlTypeOf(Type type) {
    return facts.at(std::ranges::find(facts, type, &TypeFacts::column) - facts.begin()).type;
}

Type columnTypeOf(SqlType type) {
    return std::ranges::find(facts, type, &TypeFacts::type)->column;
}

std::string_view nounOf(SqlType type) {
    return std::ranges::find(facts, type, &TypeFacts::type)->noun;
}

} // namespace millrace::expr
