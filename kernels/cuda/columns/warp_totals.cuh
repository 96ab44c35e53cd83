#pragma once

// A prefix sum with no launch of its own. One kernel notes each warp's total, and in the next each warp adds
// up those before it. That suits a batch, where a launch costs more than the additions.

#include "kernels/cuda/columns/scan.h"
#include "kernels/cuda/runtime/launch.cuh"

namespace millrace::cuda {

/// The whole warp calls these two.
__device__ inline uint32_t warpSum(uint32_t value) {
    for (int distance = warpThreads / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(wholeWarp, value, distance);
    return value;
}

__device__ inline uint32_t sumOfLowerLanes(uint32_t value) {
    uint32_t sum = value;
    for (int distance = 1; distance < warpThreads; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(wholeWarp, sum, distance);
        sum += laneIndex() >= distance ? lower : 0;
    }
    return sum - value;
}

/// For each of several layers, an amount for each thread. Whole warps call the device functions.
struct WarpTotals {
    int32_t* totals;
    uint32_t warps;
    bool summed = false; ///< Each entry is already the sum of those before it.

    static uint32_t warpsFor(int64_t threads) {
        return static_cast<uint32_t>((threads + warpThreads - 1) / warpThreads);
    }

    __device__ void note(uint32_t layer, int32_t amount) const {
        const uint32_t total = warpSum(amount);
        if (const uint32_t warp = threadIndex() / warpThreads; laneIndex() == 0 && warp < warps)
            totals[size_t{layer} * warps + warp] = static_cast<int32_t>(total);
    }

    /// Between the two kernels. The additions grow with the square of the size, so a large table gets a scan.
    void prepare(const Context& context, uint32_t layers) {
        summed = warps > 2'048;
        for (size_t layer = 0; summed && layer < layers; ++layer)
            exclusiveSum(context, totals + layer * warps, static_cast<int32_t>(warps));
    }

    /// The sum of what the threads before this one noted.
    __device__ int32_t sumBefore(uint32_t layer, int32_t amount) const {
        const int32_t* own = totals + size_t{layer} * warps;
        const uint32_t warp = min(threadIndex() / warpThreads, warps - 1);
        uint32_t sum = summed && laneIndex() == 0 ? own[warp] : 0;
        for (uint32_t earlier = laneIndex(); !summed && earlier < warp; earlier += warpThreads)
            sum += own[earlier];
        return static_cast<int32_t>(warpSum(sum) + sumOfLowerLanes(amount));
    }
};

} // namespace millrace::cuda
