// Even rows and odd rows need different work.
__global__ void work(int n, const float* x, float* y) {
    int t = threadIdx.x;
    int half = blockDim.x / 2;
    int place = t < half ? 2 * t : 2 * (t - half) + 1;
    int i = blockIdx.x * blockDim.x + place;
    if (i >= n)
        return;
    float v = x[i];
    if (i % 2 == 0) {
#pragma unroll 1
        for (int k = 0; k < 8; ++k)
            v += 3;
    } else {
#pragma unroll 1
        for (int k = 0; k < 8; ++k)
            v *= 2;
    }
    y[i] = v;
}
