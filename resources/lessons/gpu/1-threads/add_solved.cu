// Each thread adds one row: c = a + b.
__global__ void add(int n, const float* a, const float* b,
                    float* c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
