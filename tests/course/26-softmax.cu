// Right:
__global__ void norm(const float *x, float *y, int cols) {
    __shared__ float sum, squares;
    int i = blockIdx.x * cols + threadIdx.x;
    if (threadIdx.x == 0) sum = squares = 0;
    __syncthreads();
    float v = x[i];
    atomicAdd(&sum, v);
    __syncthreads();
    v -= sum / cols;
    atomicAdd(&squares, v * v);
    __syncthreads();
    y[i] = v / sqrtf(squares / cols + 1e-5f);
}
void solve(const float *x, float *y, int rows, int cols) { norm<<<rows, cols>>>(x, y, cols); }

// Wrong: cells are wrong
__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    return v;
}

__global__ void normalise(const float *x, float *y, int cols) {
    int t = threadIdx.x, first = blockIdx.x * cols + t;
    float v[8], sum = 0, squares = 0;
    for (int j = 0; j < 8; j++) {
        v[j] = t + 32 * j < cols ? x[first + 32 * j] : 0;
        sum += v[j];
    }
    float mean = warp_sum(sum) / cols;
    for (int j = 0; j < 8; j++) {
        v[j] = v[j] - mean;
        squares += v[j] * v[j];
    }
    float scale = rsqrtf(warp_sum(squares) / cols + 1e-5f);
    for (int j = 0; j < 8; j++)
        if (t + 32 * j < cols)
            y[first + 32 * j] = v[j] * scale;
}

void solve(const float *x, float *y, int rows, int cols) {
    normalise<<<rows, 32>>>(x, y, cols);
}
