#pragma once

// Checks one message and takes its fields, in one pass and with no memory but registers. It takes only what
// it can read exactly as the host's decoder would, and refers the rest to that, which also words every
// problem.
//
// It looks for the end of the message only between values. So a broken message may lead it into the next, and
// a zero byte must follow the last.

#include "kernels/json/layout_view.h"
#include "kernels/json/numbers.h"
#include "kernels/json/strings.h"

namespace millrace::json {

template <int Size>
MILLRACE_ROW const char* afterWord(const char* at, const char (&word)[Size]) {
    for (int i = 1; i < Size - 1; ++i)
        if (at[i] != word[i])
            return nullptr;
    return at + Size - 1;
}

MILLRACE_ROW const char* afterScalar(const char* at) {
    if (int32_t saved = 0; *at == '"')
        return readString(at + 1, saved);
    if (Number number; *at <= '9')
        return readNumber(at, number);
    if (*at == 't')
        return afterWord(at, "true");
    if (*at == 'f')
        return afterWord(at, "false");
    return *at == 'n' ? afterWord(at, "null") : nullptr;
}

/// From the end of a key to the start of its value.
MILLRACE_ROW const char* afterColon(const char* at) {
    if (*at != ':') {
        at = afterBlanks(at);
        if (*at != ':')
            return nullptr;
    }
    return afterBlanks(at + 1);
}

/// An object or an array, up to 63 deep.
MILLRACE_ROW const char* afterContainer(const char* at, const char* end) {
    // A bit for each open one, set for an object, below a leading 1.
    uint64_t open = 1;
    while (at < end) {
        bool hasValue = true;
        if (*at == '{' || *at == '[') {
            if (open >> 63 != 0)
                return nullptr;
            open = open << 1 | (*at == '{' ? 1 : 0);
            at = afterBlanks(at + 1);
            hasValue = *at == ((open & 1) != 0 ? '}' : ']');
        } else if (at = afterScalar(at); at == nullptr) {
            return nullptr;
        }
        if (hasValue) {
            for (; *at != ','; ++at) {
                if (isBlank(*at))
                    continue;
                if (*at != ((open & 1) != 0 ? '}' : ']'))
                    return nullptr;
                if (open >>= 1; open == 1)
                    return at + 1;
            }
            at = afterBlanks(at + 1);
        }
        if (int32_t saved = 0; (open & 1) != 0) {
            at = *at == '"' ? readString(at + 1, saved) : nullptr;
            if (at = at != nullptr ? afterColon(at) : nullptr; at == nullptr)
                return nullptr;
        }
    }
    return nullptr;
}

/// A scalar that is not null, as a column of that type stores it. Text gives a TextCell.
MILLRACE_ROW const char* readCell(const char* message, const char* at, Type type, uint64_t& bits) {
    if (type == Type::String) {
        int32_t saved = 0;
        const char* after = *at == '"' ? readString(at + 1, saved) : nullptr;
        if (after != nullptr)
            bits = TextCell::of(static_cast<uint32_t>(at + 1 - message),
                                static_cast<uint32_t>(after - at - 2 - saved), saved > 0)
                       .word;
        return after;
    }
    if (type == Type::Bool) {
        bits = *at == 't' ? 1 : 0;
        return *at == 't' || *at == 'f' ? afterScalar(at) : nullptr;
    }
    Number number;
    const char* after = isNumber(type) ? readNumber(at, number) : nullptr;
    return after != nullptr && (type == Type::Int64 ? exactInteger(number, bits) : exactReal(number, bits))
               ? after
               : nullptr;
}

/// Takes one message's scalars. It calls `store(column, type, bits)` for each that is not null.
template <class Store>
struct CellTaker {
    const char* message;
    Store store;
    uint64_t present = 0; ///< A bit for each column that is not null.

    MILLRACE_ROW const char* operator()(const char* at, const Rule& rule) {
        if (*at == 'n') {
            present &= ~(uint64_t{1} << rule.column);
            return afterWord(at, "null");
        }
        uint64_t bits = 0;
        at = readCell(message, at, rule.type, bits);
        store(rule.column, rule.type, bits);
        present |= uint64_t{1} << rule.column;
        return at;
    }
};

/// The objects and arrays that the scanner has gone into: a byte of each word for each, the innermost lowest.
struct Path {
    static constexpr uint64_t inObject = 255;

    uint64_t nodes = rootNode;
    uint64_t items = inObject; ///< The index of an array's next item.

    MILLRACE_ROW bool isObject() const { return (items & 255) == inObject; }
    MILLRACE_ROW char closer() const { return isObject() ? '}' : ']'; }
    MILLRACE_ROW bool enter(uint8_t node, bool object) {
        const bool fits = nodes >> 56 == 0;
        nodes = nodes << 8 | node;
        items = items << 8 | (object ? inObject : 0);
        return fits;
    }
    /// False once the message itself is left.
    MILLRACE_ROW bool leave() {
        items >>= 8;
        return (nodes >>= 8) != 0;
    }

    /// Moves `at` to the value of the member or item that starts there. Null if it is referred.
    MILLRACE_ROW const Rule* nextRule(const LayoutView& layout, const char*& at) {
        if (!isObject()) {
            const uint64_t index = items & 255;
            items += index < mostItems ? 1 : 0;
            return &layout.find(nodes & 255, index, {nullptr, -1});
        }
        int32_t saved = 0;
        const char* key = at + 1;
        at = *at == '"' ? readString(key, saved) : nullptr;
        if (at == nullptr || saved > 0 || at - key > LayoutView::longestKey)
            return nullptr;
        const auto size = static_cast<int32_t>(at - key - 1);
        at = afterColon(at);
        return at != nullptr ? &layout.find(nodes & 255, headWord(key, size), {key, size}) : nullptr;
    }
};

/// A registry's serializer puts a zero and the schema's id first.
MILLRACE_ROW const char* afterSchemaPrefix(rows::Text message) {
    constexpr int32_t size = 5;
    return message.data + (message.size > size && message.data[0] == 0 && message.data[1] == 0 ? size : 0);
}

/// Calls `take(at, rule)`, such as a CellTaker, for each scalar that has a column. False if the message is
/// referred.
template <class Take>
MILLRACE_ROW bool scanMessage(const LayoutView& layout, rows::Text message, Take& take) {
    const char* end = message.data + message.size;
    const char* at = afterSchemaPrefix(message);
    if (at == end || *at != '{')
        return false;
    Path path;
    uint32_t signs = 0;
    // `at` is at a comma, or at the bracket that has just opened.
    while (at < end) {
        const bool opened = *at != ',';
        at = afterBlanks(at + 1);
        if (!opened || *at != path.closer()) {
            const Rule* rule = path.nextRule(layout, at);
            if (rule == nullptr)
                return false;
            signs |= rule->signs;
            const bool nests = *at == '{' || *at == '[';
            const Action action = !nests ? rule->onScalar : (*at == '{' ? rule->onObject : rule->onArray);
            if (action == Action::Skip) {
                at = nests ? afterContainer(at, end) : afterScalar(at);
            } else if (action == Action::Refer || (nests && !path.enter(rule->inner, *at == '{'))) {
                return false;
            } else if (nests) {
                continue;
            } else {
                at = take(at, *rule);
            }
            if (at == nullptr)
                return false;
        }
        for (; *at != ','; ++at) {
            if (isBlank(*at))
                continue;
            if (*at != path.closer())
                return false;
            if (path.leave())
                continue;
            for (++at; at < end && isBlank(*at);)
                ++at;
            return at == end && (signs & signs >> 1 & 0x55) == 0;
        }
    }
    return false;
}

} // namespace millrace::json
