#pragma once

// JSON's numbers, exactly or not at all.

#include "kernels/json/bytes.h"
#include "kernels/rows/order.h"

namespace millrace::json {

/// A number as it is spelt.
struct Number {
    const char* digits;
    int32_t wholeDigits;
    int32_t fractionDigits; ///< They follow the whole ones and the point.
    int32_t exponent;
    bool negative;
    bool isInteger; ///< It has no point and no exponent.
};

/// The place after it. Null if it is malformed, or might be beyond the range of a float.
MILLRACE_ROW const char* readNumber(const char* at, Number& number) {
    const bool negative = *at == '-';
    const char* digits = at + (negative ? 1 : 0);
    at = afterDigits(digits);
    number = {digits, static_cast<int32_t>(at - digits), 0, 0, negative, true};
    if (number.wholeDigits == 0 || number.wholeDigits > 200 || (*digits == '0' && number.wholeDigits > 1))
        return nullptr;
    if (*at == '.') {
        const char* fraction = at + 1;
        at = afterDigits(fraction);
        number.fractionDigits = static_cast<int32_t>(at - fraction);
        number.isInteger = false;
        if (at == fraction)
            return nullptr;
    }
    if (*at != 'e' && *at != 'E')
        return at;
    const bool down = *++at == '-';
    const char* exponent = at + (down || *at == '+' ? 1 : 0);
    at = afterDigits(exponent);
    if (at == exponent || at - exponent > 2)
        return nullptr;
    number.exponent = static_cast<int32_t>(withDigits(0, exponent, static_cast<int32_t>(at - exponent)));
    number.exponent *= down ? -1 : 1;
    number.isInteger = false;
    return at;
}

/// So many digits always fit into 64 bits with no sign.
constexpr int32_t mostDigits = 19;

MILLRACE_ROW bool exactInteger(const Number& number, uint64_t& bits) {
    if (!number.isInteger || number.wholeDigits > mostDigits)
        return false;
    const uint64_t size = withDigits(0, number.digits, number.wholeDigits);
    bits = number.negative ? 0 - size : size;
    return size < rows::signBit;
}

MILLRACE_ROW int32_t leadingZeros(uint64_t word) {
#ifdef __CUDA_ARCH__
    return __clzll(static_cast<long long>(word));
#else
    return __builtin_clzll(word);
#endif
}

/// For an exponent of at most 27, which fills 63 bits.
MILLRACE_ROW uint64_t powerOfFive(int32_t exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent >>= 1, square *= square)
        power *= (exponent & 1) != 0 ? square : 1;
    return power;
}

MILLRACE_ROW double powerOfTwo(int32_t exponent) {
    return rows::doubleOf(static_cast<uint64_t>(1023 + exponent) << 52);
}

/// `digits` times ten to the `exponent`, for digits that are not 0. Integers give the leading 63 or 64 bits,
/// and the lowest of those also stands for all that follow, so that one conversion rounds as it should.
MILLRACE_ROW double roundedOnce(uint64_t digits, int32_t exponent) {
    using Wide = unsigned __int128;
    const uint64_t fives = powerOfFive(exponent < 0 ? -exponent : exponent);
    const int32_t digitsShift = leadingZeros(digits);
    const int32_t fivesShift = leadingZeros(fives);
    const Wide high = digits << digitsShift;
    const uint64_t factor = fives << fivesShift;
    if (exponent >= 0) {
        const Wide product = high * factor;
        const uint64_t bits =
            static_cast<uint64_t>(product >> 64) | (static_cast<uint64_t>(product) != 0 ? 1 : 0);
        return static_cast<double>(bits) * powerOfTwo(exponent + 64 - digitsShift - fivesShift);
    }
    const auto quotient = static_cast<uint64_t>((high << 63) / factor);
    const uint64_t bits = quotient | (Wide{quotient} * factor != high << 63 ? 1 : 0);
    return static_cast<double>(bits) * powerOfTwo(exponent - 63 - digitsShift + fivesShift);
}

/// The nearest float. False for an integer that may have none equal to it, and for a number with too many
/// digits or too great an exponent for 128 bits.
MILLRACE_ROW bool exactReal(const Number& number, uint64_t& bits) {
    constexpr uint64_t exactAsFloat = uint64_t{1} << 53;
    const char* fraction = number.digits + number.wholeDigits + 1;
    int32_t count = number.wholeDigits + number.fractionDigits;
    if (count > mostDigits && *number.digits == '0') {
        --count;
        for (const char* zero = fraction; *zero == '0'; ++zero)
            --count;
    }
    const int32_t exponent = number.exponent - number.fractionDigits;
    const int32_t distance = exponent < 0 ? -exponent : exponent;
    if (count > mostDigits || distance > 27)
        return false;
    const uint64_t digits =
        withDigits(withDigits(0, number.digits, number.wholeDigits), fraction, number.fractionDigits);
    double size = 0;
    if (digits < exactAsFloat && distance <= 22) {
        // Both operands are exact, so the one operation rounds as it should.
        const double scale =
            static_cast<double>(static_cast<int64_t>(powerOfFive(distance))) * powerOfTwo(distance);
        size = static_cast<double>(static_cast<int64_t>(digits));
        size = exponent < 0 ? size / scale : size * scale;
    } else if (number.isInteger) {
        return false;
    } else if (digits != 0) {
        size = roundedOnce(digits, exponent);
    }
    // An integer has no negative zero.
    bits = rows::bitsOf(size) | (number.negative && (digits != 0 || !number.isInteger) ? rows::signBit : 0);
    return true;
}

} // namespace millrace::json
