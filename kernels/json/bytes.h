#pragma once

// Runs of bytes. A GPU thread takes them one by one, and an x86 core many at once, so up to 16 bytes may be
// read past the end of a run.

#include "kernels/rows/text.h"

#if defined(__SSE2__) && !defined(__CUDACC__)
#define MILLRACE_JSON_SSE2
#include <cstring>
#include <emmintrin.h>
#endif

namespace millrace::json {

#ifdef MILLRACE_JSON_SSE2

/// The first byte that `ends` marks.
template <class Ends>
inline const char* endOfRun(const char* at, Ends ends) {
    for (;; at += 16)
        if (const int marks = _mm_movemask_epi8(ends(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at)))))
            return at + __builtin_ctz(marks);
}

inline const char* afterPlainText(const char* at) {
    // The comparison is signed, so it marks the bytes above ASCII too.
    return endOfRun(at, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
               _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
    });
}

inline const char* afterDigits(const char* at) {
    return endOfRun(at, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8('0')) | _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9'));
    });
}

inline uint64_t headWord(const char* at, int32_t size) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return size >= 8 ? word : word & ((uint64_t{1} << 8 * size) - 1);
}

inline uint64_t withDigits(uint64_t value, const char* at, int32_t count) {
    static constexpr uint64_t tens[] = {1,       10,        100,        1'000,      10'000,
                                        100'000, 1'000'000, 10'000'000, 100'000'000};
    for (; count > 0; count -= 8, at += 8) {
        const int32_t taken = count < 8 ? count : 8;
        // Neighbouring digits are joined, then neighbouring pairs, then the two halves.
        uint64_t word = headWord(at, 8) << 8 * (8 - taken) & 0x0f0f0f0f0f0f0f0fUL;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffUL;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffUL;
        value = value * tens[taken] + static_cast<uint32_t>(word * 10'000 + (word >> 32));
    }
    return value;
}

#else

/// Stops at a quote, a backslash, a control character and any byte above ASCII.
MILLRACE_ROW const char* afterPlainText(const char* at) {
    while (static_cast<int8_t>(*at) >= ' ' && *at != '"' && *at != '\\')
        ++at;
    return at;
}

MILLRACE_ROW const char* afterDigits(const char* at) {
    while (rows::isDigit(*at))
        ++at;
    return at;
}

/// The first eight bytes, or as many as there are, the first one lowest.
MILLRACE_ROW uint64_t headWord(const char* at, int32_t size) {
    uint64_t word = 0;
    MILLRACE_ROLLED
    for (int32_t i = size < 8 ? size : 8; i-- > 0;)
        word = word << 8 | static_cast<uint8_t>(at[i]);
    return word;
}

/// `value` with that many more decimal digits, modulo 2^64.
MILLRACE_ROW uint64_t withDigits(uint64_t value, const char* at, int32_t count) {
    MILLRACE_ROLLED
    for (int32_t i = 0; i < count; ++i)
        value = value * 10 + (at[i] - '0');
    return value;
}

#endif

MILLRACE_ROW bool isBlank(char byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

MILLRACE_ROW const char* afterBlanks(const char* at) {
    while (isBlank(*at))
        ++at;
    return at;
}

} // namespace millrace::json
