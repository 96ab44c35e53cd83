#pragma once

#include "kernels/rows/type.h"

#include <cmath>
#include <cstring>

// How a tensor lies in memory. Compiled for the host and for the GPU.

namespace millrace {

enum class Element : uint8_t { Float32, Float16, Float64, Int64, Int32, Int8, UInt8, Bool };

MILLRACE_ROW constexpr int elementBytes(Element element) {
    return element == Element::Float64 || element == Element::Int64   ? 8
           : element == Element::Float32 || element == Element::Int32 ? 4
           : element == Element::Float16                              ? 2
                                                                      : 1;
}

MILLRACE_ROW constexpr bool isWhole(Element element) {
    return element >= Element::Int64;
}

/// Starts each value of a Tensor column. The elements follow, the last axis running fastest, and then zeros
/// up to a multiple of eight bytes, so that every row is aligned.
struct TensorHeader {
    static constexpr int mostAxes = 6;

    Element element = Element::Float32;
    uint8_t axes = 0;
    uint8_t unused[6] = {};
    int32_t dims[mostAxes] = {};
};

MILLRACE_ROW const TensorHeader& headerAt(const void* values, const int32_t* offsets, int32_t row) {
    return *reinterpret_cast<const TensorHeader*>(static_cast<const char*>(values) + offsets[row]);
}

MILLRACE_ROW float fromHalf(uint16_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t rest = half & 0x7FFFU;
    uint32_t bits = rest >= 0x7C00 ? 0x7F800000U | rest << 13 : (rest << 13) + (112U << 23);
    float value = static_cast<float>(rest) * 0x1p-24F;
    if (rest < 0x400)
        memcpy(&bits, &value, sizeof bits);
    bits |= sign;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/// Rounds to the nearest, and ties to even.
MILLRACE_ROW uint16_t toHalf(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t sign = bits >> 16 & 0x8000U;
    const uint32_t rest = bits & 0x7FFFFFFFU;
    if (rest >= 0x477FF000U)
        return static_cast<uint16_t>(sign | (rest > 0x7F800000U ? 0x7E00U : 0x7C00U));
    if (rest < 0x38800000U)
        return static_cast<uint16_t>(sign | static_cast<uint32_t>(rintf(fabsf(value) * 0x1p24F)));
    return static_cast<uint16_t>(sign | (rest - (112U << 23) + 0xFFFU + (rest >> 13 & 1)) >> 13);
}

MILLRACE_ROW int64_t loadWhole(Element element, const void* items, int64_t index) {
    return element == Element::Int64   ? static_cast<const int64_t*>(items)[index]
           : element == Element::Int32 ? static_cast<const int32_t*>(items)[index]
           : element == Element::Int8  ? static_cast<const int8_t*>(items)[index]
                                       : static_cast<const uint8_t*>(items)[index];
}

MILLRACE_ROW double loadReal(Element element, const void* items, int64_t index) {
    return element == Element::Float32   ? static_cast<const float*>(items)[index]
           : element == Element::Float64 ? static_cast<const double*>(items)[index]
           : element == Element::Float16 ? fromHalf(static_cast<const uint16_t*>(items)[index])
                                         : static_cast<double>(loadWhole(element, items, index));
}

/// A number beyond the element's range becomes the nearest within it.
MILLRACE_ROW void storeWhole(Element element, void* items, int64_t index, int64_t value) {
    const int64_t most = element == Element::Int32 ? 0x7FFFFFFF : element == Element::Int8 ? 127 : 255;
    const int64_t least = element == Element::UInt8 ? 0 : -most - 1;
    const int64_t within = value < least ? least : value > most ? most : value;
    if (element == Element::Int64)
        static_cast<int64_t*>(items)[index] = value;
    else if (element == Element::Int32)
        static_cast<int32_t*>(items)[index] = static_cast<int32_t>(within);
    else
        static_cast<uint8_t*>(items)[index] =
            static_cast<uint8_t>(element == Element::Bool ? (value != 0 ? 1 : 0) : within);
}

/// Rounds to a whole element. NaN gives 0 there.
MILLRACE_ROW void storeReal(Element element, void* items, int64_t index, double value) {
    if (element == Element::Float32)
        static_cast<float*>(items)[index] = static_cast<float>(value);
    else if (element == Element::Float64)
        static_cast<double*>(items)[index] = value;
    else if (element == Element::Float16)
        static_cast<uint16_t*>(items)[index] = toHalf(static_cast<float>(value));
    else
        storeWhole(element, items, index,
                   fabs(value) < 9e18 ? static_cast<int64_t>(rint(value))
                   : value > 0        ? INT64_MAX
                   : value < 0        ? INT64_MIN
                                      : 0);
}

MILLRACE_ROW void convertElement(Element from, const void* source, int64_t at, Element to, void* target,
                                 int64_t place) {
    if (isWhole(from) && isWhole(to))
        storeWhole(to, target, place, loadWhole(from, source, at));
    else
        storeReal(to, target, place, loadReal(from, source, at));
}

} // namespace millrace
