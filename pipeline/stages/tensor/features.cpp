#include "pipeline/stages/tensor/features.h"

#include "pipeline/stages/text/learned_columns.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace millrace {
namespace {

/// Of a list as a column holds it, through any nesting. Nothing if it has anything but numbers and bools.
std::optional<std::vector<double>> numbersIn(std::string_view list) {
    std::vector<double> numbers;
    for (size_t place = 0; (place = list.find_first_not_of("[], \t\r\n", place)) != list.npos;) {
        const std::string_view item = list.substr(place, list.find_first_of("], \t\r\n", place) - place);
        double& number = numbers.emplace_back(item == "true" ? 1 : 0);
        if (item != "true" && item != "false" &&
            std::from_chars(item.data(), item.data() + item.size(), number).ec != std::errc())
            return std::nullopt;
        place += item.size();
    }
    return numbers;
}

HostColumn asTensors(const HostColumn& lists, const TensorType& type, std::vector<Reject>& rejects) {
    HostColumn tensors("", Type::Tensor, lists.rows);
    for (int32_t row = 0; row < lists.rows; ++row) {
        const auto numbers = lists.isNull(row) ? std::nullopt : numbersIn(lists.text(row));
        if (numbers && std::ssize(*numbers) == type.items()) {
            tensors.appendText(tensorCell(type, numbers->data()));
            continue;
        }
        tensors.appendNull();
        // A null among the numbers is a null feature, and no fault.
        if (const std::string kind =
                fmt::format("The list {} must have {} numbers.", lists.name, type.items());
            numbers || (!lists.isNull(row) && lists.text(row).find_first_of("\"{") != std::string_view::npos))
            rejects.push_back(
                {row, kind,
                 kind + (numbers ? fmt::format(" It has {}.", numbers->size()) : " It has other things.")});
    }
    return tensors;
}

bool soundsLikeAnswer(const std::string& name) {
    constexpr std::array words{"label", "class", "target", "y", "fraud", "truth", "actual", "outcome"};
    const std::string lower = lowerCase(name);
    return std::ranges::count(words, lower) > 0 || lower == "is_fraud" || lower == "isfraud";
}

} // namespace

Features::Features(Planning& planning, std::vector<NamedExpr> entries, std::optional<int64_t> items,
                   bool texts, bool listsWait)
    : listsWait_(listsWait) {
    for (NamedExpr& named : entries) {
        Entry& entry = entries_.emplace_back(Entry{named, typeOf(named.expr, planning.scope())});
        const TensorFacts* facts =
            factsOf(planning.input(), named.expr.kind == Expr::Kind::Column ? named.expr.name : "");
        if (texts && entry.type != Type::String && entry.type != Type::Null)
            planning.fail("features", fmt::format("The model takes text, but {} is {}.", named.name,
                                                  typeName(entry.type)));
        if (!texts && entry.type > Type::Float64 && entry.type < Type::List)
            planning.fail("features",
                          fmt::format("The model takes numbers, but {} is {}.{}", named.name,
                                      typeName(entry.type),
                                      entry.type == Type::Timestamp ? " Try epoch(x) or hour(x)."
                                      : entry.type == Type::String ? " Try cast(x as double)."
                                                                   : " Add Decode image and Prepare above."));
        if (entry.type == Type::Tensor && facts == nullptr)
            planning.fail("features",
                          fmt::format("The shape of {} was lost in a stage above, such as a Group or a "
                                      "Join's table. Prepare the image below that stage.",
                                      named.name));
        if (facts != nullptr && !facts->type.fixed())
            planning.fail(
                "features",
                fmt::format("The rows of {} may differ in size. Put a Prepare stage above this one.",
                            named.name));
        if (facts != nullptr)
            entry.facts = *facts;
    }
    if (!texts)
        sizeLists(planning, items);
    projection_ = Projection(entries, planning.scope());
}

void Features::sizeLists(Planning& planning, std::optional<int64_t> items) {
    const auto lists = std::ranges::count(entries_, Type::List, &Entry::type);
    // A field that has had no value yet may turn out to be the list that makes up the rest.
    if (const auto unseen = std::ranges::find(entries_, Type::Null, &Entry::type);
        lists == 0 && items && unseen != entries_.end() && (size() == 1 || planning.input().unread()))
        unseen->facts.type.dims = {static_cast<int32_t>(std::max<int64_t>(1, *items - this->items() + 1))};
    for (Entry& entry : entries_) {
        if (entry.type != Type::List)
            continue;
        entry.facts.type.element = Element::Float64;
        if (listsWait_)
            continue;
        std::map<int64_t, int> lengths;
        for (const std::string& sample : samplesOf(planning.input(), entry.named.expr))
            if (const auto numbers = numbersIn(sample); numbers && !numbers->empty())
                ++lengths[std::ssize(*numbers)];
        int64_t length = lists == 1 && items ? *items - this->items() + 1 : 0;
        if (!lengths.empty() && !lengths.contains(length))
            length =
                std::ranges::max_element(lengths, {}, [](const auto& seen) { return seen.second; })->first;
        if (length <= 0 || length > TensorType::mostItems)
            planning.fail("features", fmt::format("The first messages do not show how many numbers {} has.",
                                                  entry.named.name));
        entry.facts.type = {Element::Float64, {static_cast<int32_t>(length)}};
    }
}

Features Features::sizedBy(const Table& rows, std::map<size_t, int32_t>& lengths, Device& device) const {
    Features sized = *this;
    for (size_t index = 0; index < size(); ++index) {
        if (entries_[index].type != Type::List)
            continue;
        int32_t& length = lengths[index];
        const HostColumn lists =
            length > 0 ? HostColumn()
                       : device.download(columnsOf(projection_.run(device, rows), index, 1)).columns[0];
        for (int32_t row = 0; row < lists.rows && length == 0; ++row)
            if (const auto numbers = lists.isNull(row) ? std::nullopt : numbersIn(lists.text(row)))
                length = static_cast<int32_t>(numbers->size());
        sized.entries_[index].facts.type.dims = {std::max(length, 1)};
    }
    return sized;
}

int64_t Features::items() const {
    int64_t count = 0;
    for (const Entry& entry : entries_)
        count += entry.facts.type.items();
    return count;
}

std::vector<int32_t> Features::dims() const {
    if (size() == 1 && entries_[0].type == Type::Tensor)
        return entries_[0].facts.type.dims;
    return {static_cast<int32_t>(std::min(items(), TensorType::mostItems + 1))};
}

std::string Features::text() const {
    constexpr size_t mostNamed = 6;
    if (size() == 1 && entries_[0].type == Type::Tensor)
        return fmt::format("{} is {}", entries_[0].facts.name, entries_[0].facts.type.text());
    TextList names;
    for (const Entry& entry : entries_)
        if (names.size() <= mostNamed)
            names.push_back(names.size() == mostNamed ? "…" : entry.named.name);
    return fmt::format("it is given {} value{} a row ({})", items(), items() == 1 ? "" : "s",
                       fmt::join(names, ", "));
}

const TensorFacts* Features::facts() const {
    const auto tensor = std::ranges::find(entries_, Type::Tensor, &Entry::type);
    return tensor != entries_.end() ? &tensor->facts : nullptr;
}

TextList Features::examples(const Shape& input) const {
    TextList texts;
    for (const Entry& entry : entries_) {
        const std::span<const std::string> samples = samplesOf(input, entry.named.expr);
        texts.push_back(samples.empty() ? "" : samples[0]);
    }
    return texts;
}

void Features::evaluate(const Table& rows, Table& operands, Rejects& rejects,
                        const StageContext& context) const {
    Device& device = context.device;
    const Table values = projection_.run(device, rows);
    for (size_t index = 0; index < size(); ++index) {
        Column& column = operands.columns.emplace_back(values.columns[index]);
        if (column.type != Type::List)
            continue;
        std::vector<Reject> found;
        const HostColumn lists = device.download({rows.rows, {column}}).columns[0];
        column =
            device.upload({lists.rows, {asTensors(lists, entries_[index].facts.type, found)}}).columns[0];
        rejects.add(found, lists.name, rows, context);
    }
}

std::vector<Part> Features::parts(const PresentRows& present, size_t first) const {
    std::vector<Part> parts;
    parts.reserve(size());
    for (const Entry& entry : entries_)
        parts.push_back({present[first + parts.size()], entry.facts.type});
    return parts;
}

std::vector<NamedExpr> plannedFeatures(Planning& planning) {
    std::vector<NamedExpr> entries;
    planning.forEachExpression("features", [&](NamedExpr entry) {
        typeOf(entry.expr, planning.scope());
        entries.push_back(std::move(entry));
    });
    return entries;
}

TextList likelyFeatures(const Shape& input) {
    TextList names;
    for (const Field& field : input.columns) {
        const std::string lower = lowerCase(field.name);
        const bool marks = lower == "time" || lower == "ts" || lower == "id" || lower.ends_with("_id") ||
                           (input.schema && input.schema->timeField == field.name);
        if ((isNumber(field.type) || field.type == Type::Bool) && !marks && !soundsLikeAnswer(field.name) &&
            std::ranges::count(input.keys, field.name) == 0)
            names.push_back(quoteName(field.name));
    }
    return names;
}

std::string likelyAnswer(const Shape& input) {
    auto found = std::ranges::find_if(input.columns, [&](const Field& field) {
        return field.type <= Type::Float64 && soundsLikeAnswer(field.name) &&
               !input.computed.contains(field.name);
    });
    if (found == input.columns.end())
        found = std::ranges::find(input.columns, Type::Bool, &Field::type);
    return found != input.columns.end() ? quoteName(found->name) : "";
}

Expr plannedAnswer(Planning& planning, const std::string& param) {
    const NamedExpr given = planning.expression(param);
    if (const Type type = typeOf(given.expr, planning.scope()); type > Type::Float64)
        planning.fail(param,
                      fmt::format("An answer is true or false, or 1 or 0, but {0} is {1}. Compare it with "
                                  "something, as in {0} = 'yes'.",
                                  given.name, typeName(type)));
    return buildExpr("case when cast($0 as double) = 1 then 1 when cast($0 as double) = 0 then 0 end",
                     {given.expr});
}

} // namespace millrace
