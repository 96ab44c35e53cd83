// Each block adds its rows up, and writes one total.
__global__ void reduce(int n, const float* x, float* y) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap)
            part[t] += part[t + gap];
        __syncthreads();
    }
    if (t == 0)
        y[i] = part[0];
}
