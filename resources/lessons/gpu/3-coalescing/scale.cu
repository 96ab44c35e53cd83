// Every row gets a thread. But which?
__global__ void scale(int n, const float* x, float* y) {
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    int place = lane * (blockDim.x / 32) + warp;
    int i = blockIdx.x * blockDim.x + place;
    if (i < n)
        y[i] = 3 * x[i];
}
