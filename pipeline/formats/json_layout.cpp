#include "pipeline/formats/json_layout.h"

#include "pipeline/formats/field_name.h"
#include "pipeline/formats/reading/message_formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace millrace {
namespace {

using json::Action;

constexpr size_t mostNames = 250;
constexpr size_t mostDots = 16;

/// A Kafka Connect envelope has the first two of these keys, and a Debezium event the third and one more.
constexpr std::pair<const char*, uint8_t> envelopeSigns[] = {
    {"schema", 1}, {"payload", 2}, {"op", 4}, {"before", 8}, {"after", 8}};

/// Whether the name is just the keys that lead to it, joined by dots. See fieldName().
bool isPlainName(const std::string& name) {
    return !name.empty() && !name.starts_with("\"\"") &&
           !name.starts_with(fmt::format("{}._", bareValueName)) && !metadataType(name) &&
           name.size() <= longestParentName && static_cast<size_t>(std::ranges::count(name, '.')) <= mostDots;
}

bool suits(const DecodePlan& plan, const FormatOptions& options) {
    const auto isScalar = [](const Field& field) {
        return field.type == Type::String || field.type <= Type::Float64;
    };
    const auto isShort = [](const auto& array) { return *array.second.rbegin() < json::mostItems; };
    return plan.format != MessageFormat::Unknown && !options.valueSchema && options.schema.empty() &&
           options.value.value_or(Encoding::Json) == Encoding::Json &&
           plan.payload.size() <= json::Layout::mostColumns && std::ranges::all_of(plan.payload, isScalar) &&
           plan.slots.size() <= mostNames && (!plan.all || plan.items.empty()) &&
           std::ranges::all_of(plan.items, isShort);
}

/// Every name that the plan knows or that leads to one, with the number of its node.
std::map<std::string, uint8_t> nodesOf(const DecodePlan& plan) {
    std::map<std::string, uint8_t> nodes;
    for (const auto& [name, slot] : plan.slots) {
        nodes[name];
        for (size_t end = name.find_first_of(".["); end != std::string::npos;
             end = name.find_first_of(".[", end + 1))
            nodes[name.substr(0, end)];
    }
    uint8_t last = json::rootNode;
    for (auto& [name, node] : nodes)
        node = ++last;
    return nodes;
}

/// As FieldFinder::visit() decides.
json::Rule ruleFor(const std::string& name, uint8_t node, const DecodePlan& plan,
                   const json::Layout& layout) {
    const auto found = plan.slots.find(name);
    const DecodePlan::Slot slot = found != plan.slots.end() ? found->second : DecodePlan::Slot();
    json::Rule rule;
    if (!slot.seen && (slot.named || plan.all))
        rule.onScalar = rule.onArray = Action::Refer;
    else if (slot.column >= 0)
        rule = layout.taking(slot.column);
    else if (plan.items.contains(name))
        rule.onArray = Action::Take;
    if (slot.named)
        rule.onObject = Action::Refer;
    else if (plan.all || plan.parents.contains(name))
        rule.onObject = Action::Take;
    rule.inner = node;
    return rule;
}

} // namespace

std::optional<json::Layout> jsonLayout(const DecodePlan& plan, const FormatOptions& options) {
    if (!suits(plan, options))
        return std::nullopt;
    const std::map<std::string, uint8_t> nodes = nodesOf(plan);
    if (nodes.size() > mostNames ||
        !std::ranges::all_of(nodes, [](const auto& node) { return isPlainName(node.first); }))
        return std::nullopt;

    const Action unknown = plan.all ? Action::Refer : Action::Skip;
    json::Layout layout(plan.payload, unknown);
    std::map<std::string, json::Rule> top;
    for (const auto& [name, node] : nodes) {
        const json::Rule rule = top[name] = ruleFor(name, node, plan, layout);
        // A key may have dots of its own, so there is a way to the name from each of its starts.
        for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1))
            layout.addKey(nodes.at(name.substr(0, dot)), std::string_view(name).substr(dot + 1), rule);
    }
    for (const auto& [array, indexes] : plan.items)
        for (const size_t index : indexes)
            if (const auto item = top.find(fmt::format("{}[{}]", array, index)); item != top.end())
                layout.addItem(nodes.at(array), static_cast<int32_t>(index), item->second);
    for (const auto& [key, sign] : envelopeSigns)
        if (options.unwrap)
            top.try_emplace(key, json::Rule{unknown, unknown, unknown}).first->second.signs = sign;
    for (const auto& [key, rule] : top)
        layout.addKey(json::rootNode, key, rule);
    return layout;
}

} // namespace millrace
