#pragma once

// JSON's strings. A function that reads gives the place after what it read, or null if that is malformed.

#include "kernels/json/bytes.h"
#include "kernels/rows/utf8.h"

namespace millrace::json {

/// A character of two to four bytes, in its shortest form, that is no surrogate.
MILLRACE_ROW const char* afterCharacter(const char* at) {
    const auto lead = static_cast<uint8_t>(*at);
    const int32_t size = lead < 0xe0 ? 2 : (lead < 0xf0 ? 3 : 4);
    if (lead < 0xc2 || lead > 0xf4)
        return nullptr;
    for (int32_t i = 1; i < size; ++i)
        if (!rows::continuesCharacter(at[i]))
            return nullptr;
    const int32_t code = rows::codeOf({at, size});
    const bool shortest = size == 2 || code >= (size == 3 ? 0x800 : 0x10000);
    return shortest && code <= 0x10ffff && (code & ~0x7ff) != 0xd800 ? at + size : nullptr;
}

/// The value of `\uXXXX`, or -1.
MILLRACE_ROW int32_t escapedUnit(const char* at) {
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    MILLRACE_ROLLED
    for (int32_t i = 2; i < 6; ++i) {
        const char letter = rows::lowerAscii(at[i]);
        if (!rows::isDigit(letter) && (letter < 'a' || letter > 'f'))
            return -1;
        unit = unit * 16 + (letter <= '9' ? letter - '0' : letter - 'a' + 10);
    }
    return unit;
}

/// `at` is at the backslash. A surrogate must have its partner.
MILLRACE_ROW const char* readEscape(const char* at, int32_t& code) {
    switch (at[1]) {
    case '"': code = '"'; return at + 2;
    case '/': code = '/'; return at + 2;
    case '\\': code = '\\'; return at + 2;
    case 'b': code = '\b'; return at + 2;
    case 'f': code = '\f'; return at + 2;
    case 'n': code = '\n'; return at + 2;
    case 'r': code = '\r'; return at + 2;
    case 't': code = '\t'; return at + 2;
    default: code = escapedUnit(at);
    }
    if ((code & ~0x7ff) != 0xd800)
        return code >= 0 ? at + 6 : nullptr;
    const int32_t low = escapedUnit(at + 6);
    if (code >= 0xdc00 || (low & ~0x3ff) != 0xdc00)
        return nullptr;
    code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    return at + 12;
}

/// From the first byte that is not plain.
MILLRACE_ROW const char* readRestOfString(const char* at, int32_t& saved) {
    while (*at != '"') {
        int32_t code = 0;
        const char* after = *at == '\\' ? readEscape(at, code) : afterCharacter(at);
        // The reference decoder marks the numbers that it cannot hold with this character.
        if (after == nullptr || code == 1)
            return nullptr;
        if (*at == '\\')
            saved += static_cast<int32_t>(after - at) -
                     (code < 0x80 ? 1 : (code < 0x800 ? 2 : (code < 0x10000 ? 3 : 4)));
        at = afterPlainText(after);
    }
    return at + 1;
}

/// `at` is past the opening quote. Adds to `saved` the bytes by which its escapes will shrink.
MILLRACE_ROW const char* readString(const char* at, int32_t& saved) {
    at = afterPlainText(at);
    return *at == '"' ? at + 1 : readRestOfString(at, saved);
}

/// Writes the `size` bytes that a well-formed string stands for.
MILLRACE_ROW void unescape(const char* at, rows::TextWriter out, int32_t size) {
    while (out.size < size) {
        if (*at != '\\') {
            out.put(*at++);
            continue;
        }
        int32_t code = 0;
        at = readEscape(at, code);
        rows::putCode(out, code);
    }
}

/// Where a string lies in its message, in one word.
struct TextCell {
    uint64_t word;

    MILLRACE_ROW static TextCell of(uint32_t start, uint32_t size, bool escaped) {
        return {uint64_t{start} << 32 | size << 1 | (escaped ? 1 : 0)};
    }
    MILLRACE_ROW uint32_t start() const { return static_cast<uint32_t>(word >> 32); }
    /// Once it is unescaped.
    MILLRACE_ROW int32_t size() const { return static_cast<int32_t>(static_cast<uint32_t>(word) >> 1); }
    MILLRACE_ROW bool escaped() const { return (word & 1) != 0; }
};

} // namespace millrace::json
