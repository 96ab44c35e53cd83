#pragma once

#include "kernels/value.h"

#include <stdexcept>
#include <vector>

// Names, types and values as Flink SQL writes them.

namespace millrace::flink {

/// The text says what Flink cannot do, as a sentence.
class NoEquivalent : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A piece of SQL and the type of its value. A timestamp is a TIMESTAMP(3) in UTC.
struct Sql {
    std::string text;
    Type type = Type::Null;
};

using Options = std::vector<std::pair<std::string, std::string>>;

std::string identifier(std::string_view name);
std::string textLiteral(std::string_view text);
std::string literal(const Value& value);
std::string interval(int64_t micros);
std::string sqlType(Type type);
/// `CREATE TEMPORARY TABLE`, with a line for each entry.
std::string createTable(std::string_view name, const std::vector<std::string>& entries,
                        const Options& options);

} // namespace millrace::flink
