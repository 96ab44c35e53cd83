#include "pipeline/kernel/templates.h"

namespace millrace {

std::span<const KernelTemplate> kernelTemplates() {
    static constexpr KernelTemplate all[] = {
        {"A thread for each row", R"(// A const pointer is a column to read, any other one to write.
__global__ void scale(int n, const float* x, float* y,
                      float gain) { // 2, from 0 to 10
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = gain * x[i];
})"},
        {"Threads that part ways", R"(// A warp waits for its slowest lane.
__global__ void collatz(int n, const float* x, int* y,
                        int most) { // 40, from 1 to 150
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    // From 1 to 97, by the digits of x.
    int v = 1 + (unsigned)fabsf(100 * x[i]) % 97;
    int steps = 0;
    while (v > 1 && steps < most) {
        v = v % 2 == 0 ? v / 2 : 3 * v + 1;
        ++steps;
    }
    y[i] = steps;
})"},
        {"Reading with a stride", R"(// With a stride of 1 a warp's reads share 4 sectors.
__global__ void gather(int n, const float* x, float* y,
                       int stride) { // 1, from 1 to 32
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i * stride % n];
})"},
        {"A sum in shared memory", R"(// Each row gets the sum of its block's rows.
__global__ void blockSum(int n, const float* x, float* y) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        int left = 2 * gap * t;
        if (left + gap < blockDim.x)
            part[left] += part[left + gap];
        __syncthreads();
    }
    if (i < n)
        y[i] = part[0];
})"},
    };
    return all;
}

} // namespace millrace
