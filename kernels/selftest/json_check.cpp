// Both devices run one scanner, so here the messages are written from the values that are expected.
#include "kernels/selftest/checks.h"
#include "kernels/selftest/json_inputs.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <future>

namespace millrace::selftest {
namespace {

const std::vector<Field> fields{{"n", Type::Int64},
                                {"x", Type::Float64},
                                {"on", Type::Bool},
                                {"text", Type::String},
                                {"second", Type::String}};
constexpr int64_t fromHost = 7;

json::Layout makeLayout() {
    constexpr uint8_t object = 2;
    constexpr uint8_t array = 3;
    json::Layout layout(fields, json::Action::Skip);
    for (int column = 0; column < 4; ++column)
        layout.addKey(json::rootNode, fields[column].name, layout.taking(column));
    layout.addKey(json::rootNode, "a long key", {.onObject = json::Action::Take, .inner = object});
    layout.addKey(object, "list", {.onArray = json::Action::Take, .inner = array});
    layout.addItem(array, 1, layout.taking(4));
    return layout;
}

/// A value and its spelling.
std::pair<Value, std::string> sample(Inputs& inputs, Type type) {
    if (inputs.chance(15))
        return {Value::null(type), "null"};
    if (type == Type::Bool) {
        const bool flag = inputs.chance(50);
        return {Value::boolean(flag), flag ? "true" : "false"};
    }
    const int64_t whole = static_cast<int64_t>(inputs.next()) >> (1 + inputs.below(63));
    if (type == Type::Int64)
        return {Value::integer(whole), std::to_string(whole)};
    if (type == Type::Float64) {
        const double real = static_cast<double>(whole) / static_cast<double>(1 + inputs.below(1'000));
        std::array<char, 32> text{};
        std::to_chars(text.begin(), text.end(), real, std::chars_format::scientific);
        return {Value::real(real), text.data()};
    }
    constexpr std::pair<const char*, const char*> pieces[] = {
        {"plain ", "plain "}, {"é", "é"}, {"é", "\\u00E9"}, {"\"\n", R"(\"\n)"}, {"😀", R"(\ud83d\ude00)"}};
    std::string meant(inputs.chance(2) ? 200 : 0, 'x');
    std::string spelt = meant;
    for (int64_t left = inputs.below(4); left > 0; --left) {
        const auto& piece = pieces[inputs.below(std::ssize(pieces))];
        meant += piece.first;
        spelt += piece.second;
    }
    return {Value::text(meant), '"' + spelt + '"'};
}

HostTable emptyTable() {
    HostTable table;
    for (const Field& field : fields)
        table.columns.emplace_back(field.name, field.type);
    return table;
}

void addHostRow(HostTable& table) {
    for (HostColumn& column : table.columns)
        column.append(column.type == Type::Int64 ? Value::integer(fromHost) : Value::null(column.type));
    ++table.rows;
}

/// The host gives a row for a referred message with an even number, and drops the others.
struct Case {
    JsonMessages messages;
    HostTable expected = emptyTable();

    Case(Inputs& inputs, int32_t rows, int brokenPercent) {
        messages.add("not in the job");
        for (int32_t row = 0; row < rows; ++row) {
            if (!inputs.chance(brokenPercent)) {
                addSound(inputs, row == 40);
                continue;
            }
            constexpr const char* broken[] = {R"({"n":1,"text":"cut)", "", R"({"n":0.5})", R"({"y":[1,]})"};
            messages.add(broken[inputs.below(std::ssize(broken))]);
            if (row % 2 == 0)
                addHostRow(expected);
        }
    }

    void addSound(Inputs& inputs, bool beyondSharedMemory) {
        std::string message =
            R"({"other":[{"n":1e5},[],")" + std::string(beyondSharedMemory ? 50'000 : 1, 'y') + "\"]";
        for (HostColumn& column : expected.columns) {
            const auto [value, spelt] = sample(inputs, column.type);
            column.append(value);
            if (column.name == "second")
                message += R"(, "a long key" : {"list":[{},)" + spelt + ",0]}";
            else if (!value.isNull() || inputs.chance(50))
                message += ",\"" + column.name + "\":" + spelt;
        }
        ++expected.rows;
        messages.add(message + "}");
    }

    Table decode(Device& device, const json::Layout& layout) const {
        const int32_t count = messages.count() - 1;
        return messages.decode(device, layout, 1, [count](std::span<const int32_t> referred) {
            json::HostRows rest{emptyTable()};
            for (int32_t row = 0; row < count; ++row) {
                if (!std::ranges::binary_search(referred, row)) {
                    rest.order.push_back(row);
                } else if (row % 2 == 0) {
                    rest.order.push_back(count + rest.table.rows);
                    addHostRow(rest.table);
                }
            }
            return rest;
        });
    }
};

} // namespace

void checkJson(Trial& trial) {
    const json::Layout layout = makeLayout();
    Device& device = trial.device();
    for (const auto& shape : trial.shapes()) {
        const int32_t rows = std::min(shape.rows, json::Job::mostMessages);
        trial.about({rows}, shape.inexact ? "some referred" : "none referred");
        // As in the engine, several threads decode while this one works.
        const std::array cases{Case(trial.inputs, rows, shape.inexact ? 10 : 0),
                               Case(trial.inputs, std::min(rows, 70), shape.inexact ? 100 : 0)};
        std::vector<std::future<Table>> tables;
        tables.reserve(cases.size());
        for (const Case& each : cases)
            tables.push_back(std::async(std::launch::async, [&] { return each.decode(device, layout); }));
        for (size_t index = 0; index < cases.size(); ++index)
            trial.expectSame(device.download(tables[index].get()), cases.at(index).expected);
    }
}

} // namespace millrace::selftest
