#include "pipeline/plan/shape.h"

#include "pipeline/plan/tensor_facts.h"

#include <algorithm>

namespace millrace {

const Field* Shape::find(std::string_view name) const {
    for (const std::vector<Field>* fields : {&columns, &hidden})
        if (const auto found = std::ranges::find(*fields, name, &Field::name); found != fields->end())
            return &*found;
    return nullptr;
}

void Shape::put(const Field& field) {
    counts.erase(field.name);
    if (field.name == "window_start" || field.name == "window_end")
        period = 0;
    if (identity && std::ranges::count(*identity, field.name) > 0)
        identity.reset();
    computed.insert(field.name);
    std::erase_if(tensors, [&](const auto& facts) { return facts->name == field.name; });
    std::erase_if(hidden, [&](const Field& other) { return other.name == field.name; });
    std::vector<Field>& fields = field.name.starts_with('_') ? hidden : columns;
    if (const auto same = std::ranges::find(fields, field.name, &Field::name); same != fields.end())
        *same = field;
    else
        fields.push_back(field);
}

std::optional<Type> Shape::typeOf(const std::string& name) const {
    if (const Field* field = find(name))
        return field->type;
    if (const auto type = metadataType(name); type && (name == laneColumn ? lanes : messages))
        return type;
    const Schema::Entry* entry = schema ? schema->find(name) : nullptr;
    return entry != nullptr ? std::optional(entry->type) : std::nullopt;
}

Type commonType(Type a, Type b) {
    if (a == b || a == Type::Null || b == Type::Null)
        return std::max(a, b);
    return isNumber(a) && isNumber(b) ? Type::Float64 : Type::String;
}

bool Needs::covers(const Needs& other) const {
    return (all || !other.all) && std::ranges::includes(names, other.names);
}

std::string Shape::computedParent(const std::string& name) const {
    if (computed.contains(name))
        return {};
    for (size_t end = name.find_first_of(".["); end != std::string::npos;
         end = name.find_first_of(".[", end + 1))
        if (computed.contains(name.substr(0, end)))
            return name.substr(0, end);
    return {};
}

std::vector<Field> Shape::all() const {
    std::vector<Field> fields = columns;
    fields.insert(fields.end(), hidden.begin(), hidden.end());
    return fields;
}

} // namespace millrace
