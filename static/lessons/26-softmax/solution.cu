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
        v[j] = t + 32 * j < cols ? v[j] - mean : 0;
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
