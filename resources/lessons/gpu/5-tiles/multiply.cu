// C = A B, each 32 by 32 and stored row after row.
// A block of 256 threads makes a 16 by 16 tile of C.
__global__ void multiply(int n, const float* a,
                         const float* b, float* c) {
    const int N = 32, T = 16;
    __shared__ float tileA[T][T];
    __shared__ float tileB[T][T];
    if (n != N * N || blockDim.x != T * T)
        return;
    int x = threadIdx.x % T, y = threadIdx.x / T;
    int col = blockIdx.x % 2 * T + x;
    int row = blockIdx.x / 2 * T + y;
    float sum = 0;
    for (int start = 0; start < N; start += T) {
        tileA[y][x] = a[row * N + start + x];
        // Load this thread's number of tileB here.
        __syncthreads();
        for (int k = 0; k < T; ++k)
            sum += tileA[y][k] * b[(start + k) * N + col];
        __syncthreads();
    }
    c[row * N + col] = sum;
}
