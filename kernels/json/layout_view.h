#pragma once

// What the scanner does at each key of a message: one hash table, by the enclosing object and the key.

#include "kernels/json/bytes.h"

namespace millrace::json {

enum class Action : uint8_t {
    Skip,  ///< Check that the value is well formed.
    Take,  ///< Store a scalar in the column, or go into an object or array.
    Refer, ///< Leave the message to the host.
};

struct Rule {
    Action onScalar = Action::Skip;
    Action onObject = Action::Skip;
    Action onArray = Action::Skip;
    uint8_t inner = 0; ///< The node that the value's members or items belong to.
    uint8_t column = 0;
    Type type = Type::Null; ///< Of the column.
    /// Bits 0 and 1 are a pair, and so on. A message whose keys have both bits of a pair is referred.
    uint8_t signs = 0;
};

/// The message itself. No node is 0.
constexpr uint8_t rootNode = 1;
/// Later items of an array have no rule.
constexpr int32_t mostItems = 254;

struct Edge {
    uint64_t head = 0; ///< The headWord() of the key, or the index of the item.
    uint32_t from = 0; ///< See sourceOf(). 0 in an empty slot, whose rule is for unknown keys.
    uint32_t keyAt = 0;
    Rule rule;
};

/// `keySize` is -1 for an item.
MILLRACE_ROW uint32_t sourceOf(uint32_t node, int32_t keySize) {
    return static_cast<uint32_t>(keySize) << 8 | node;
}

struct LayoutView {
    /// A longer key's size would not fit into Edge::from.
    static constexpr int32_t longestKey = 1 << 20;

    const Edge* edges;
    const char* keys;
    uint32_t mask;

    MILLRACE_ROW uint32_t slotOf(uint64_t head, uint32_t from) const {
        return static_cast<uint32_t>((head ^ head >> 29 ^ uint64_t{from} << 20) * 0x9e3779b97f4a7c15UL >>
                                     48) &
               mask;
    }

    /// `key` is read only past its head.
    MILLRACE_ROW const Rule& find(uint32_t node, uint64_t head, rows::Text key) const {
        const uint32_t from = sourceOf(node, key.size);
        for (uint32_t slot = slotOf(head, from);; slot = (slot + 1) & mask) {
            const Edge& edge = edges[slot];
            if (edge.from == 0 || (edge.from == from && edge.head == head && sameTail(edge, key)))
                return edge.rule;
        }
    }

    MILLRACE_ROW bool sameTail(const Edge& edge, rows::Text key) const {
        for (int32_t at = 8; at < key.size; ++at)
            if (keys[edge.keyAt + at] != key.data[at])
                return false;
        return true;
    }
};

} // namespace millrace::json
