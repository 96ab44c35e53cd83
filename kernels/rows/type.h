#pragma once

// Everything under kernels/rows/ is compiled by the host compiler, by nvcc and by NVRTC, which has no
// standard library.

#ifdef __CUDACC__
#define MILLRACE_ROW __host__ __device__ inline
#else
#define MILLRACE_ROW inline
#endif

#ifdef __CUDACC_RTC__
using int8_t = signed char;
using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;
#else
#include <cstdint>
#endif

namespace millrace {

enum class Type : uint8_t {
    Null, ///< No value has been seen yet. Eight bytes a row, all invalid.
    Bool, ///< One byte a row, 0 or 1.
    Int64,
    Float64,
    Timestamp, ///< Microseconds since 1970, UTC.
    String,    ///< UTF-8.
    Bytes,
    List,   ///< Held as its JSON text.
    Tensor, ///< A TensorHeader, and then the elements.
};

/// Whether values are runs of bytes, found through offsets.
MILLRACE_ROW constexpr bool hasOffsets(Type type) {
    return type >= Type::String;
}

MILLRACE_ROW constexpr bool isNumber(Type type) {
    return type == Type::Int64 || type == Type::Float64;
}

/// The size of one value of a type without offsets.
MILLRACE_ROW constexpr int valueBytes(Type type) {
    return type == Type::Bool ? 1 : 8;
}

MILLRACE_ROW constexpr int64_t validityWords(int64_t rows) {
    return (rows + 31) / 32;
}

MILLRACE_ROW bool isValid(const uint32_t* validity, int64_t row) {
    return validity == nullptr || (validity[row >> 5] >> (row & 31) & 1) != 0;
}

} // namespace millrace
