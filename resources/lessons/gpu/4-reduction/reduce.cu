// Each block adds its rows up, and writes one total.
__global__ void reduce(int n, const float* x, float* y) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        int left = 2 * gap * t;
        if (left < blockDim.x)
            part[left] += part[left + gap];
    }
    if (t == 0)
        y[i] = part[0];
}
