#include "kernels/host_table.h"

#include <algorithm>
#include <array>

namespace millrace {

std::string_view typeName(Type type) {
    constexpr std::array names{"null",   "bool",  "int64", "float64", "timestamp",
                               "string", "bytes", "list",  "tensor"};
    return names.at(static_cast<size_t>(type));
}

HostColumn::HostColumn(std::string name, Type type, int32_t expectedRows)
    : name(std::move(name)), type(type) {
    if (hasOffsets(type)) {
        offsets.reserve(expectedRows + 1);
        offsets.push_back(0);
    } else if (type != Type::Bool) {
        words.reserve(expectedRows);
    }
}

void HostColumn::appendNull() {
    if (hasOffsets(type))
        appendText({});
    else if (type == Type::Bool)
        appendBool(false);
    else
        appendInteger(0);
    validity.resize(validityWords(rows), ~0U);
    validity.back() &= ~(1U << ((rows - 1) & 31));
}

void HostColumn::append(const Value& value) {
    if (value.isNull())
        appendNull();
    else if (hasOffsets(type))
        appendText(std::get<std::string>(value.data));
    else if (type == Type::Bool)
        appendBool(std::get<bool>(value.data));
    else if (type == Type::Float64)
        appendReal(std::get<double>(value.data));
    else
        appendInteger(std::get<int64_t>(value.data));
}

void HostColumn::truncate(int32_t count) {
    rows = count;
    if (hasOffsets(type)) {
        offsets.resize(rows + 1);
        bytes.resize(offsets.back());
    } else if (type == Type::Bool) {
        bytes.resize(rows);
    } else {
        words.resize(rows);
    }
    if (validity.empty())
        return;
    validity.resize(validityWords(rows));
    if ((rows & 31) != 0)
        validity.back() |= ~0U << (rows & 31);
}

Value HostColumn::value(int32_t row) const {
    if (isNull(row))
        return Value::null(type);
    if (hasOffsets(type))
        return Value::text(std::string(text(row)), type);
    if (type == Type::Bool)
        return Value::boolean(boolean(row));
    return type == Type::Float64 ? Value::real(real(row)) : Value{type, integer(row)};
}

const HostColumn* HostTable::find(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &HostColumn::name);
    return found == columns.end() ? nullptr : &*found;
}

} // namespace millrace
