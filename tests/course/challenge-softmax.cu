// Right:
__global__ void online(const float *x, float *y, int cols) {
    x += blockIdx.x * cols;
    float top = -1e30f, sum = 0;
    for (int j = threadIdx.x; j < cols; j += 32) {
        float higher = fmaxf(top, x[j]);
        sum = sum * exp2f(1.442695f * (top - higher)) + __expf(x[j] - higher);
        top = higher;
    }
    for (int bit = 1; bit < 32; bit *= 2) {
        float other = __shfl_xor_sync(~0u, top, bit), higher = fmaxf(top, other);
        sum = sum * __expf(top - higher) + __shfl_xor_sync(~0u, sum, bit) * __expf(other - higher);
        top = higher;
    }
    for (int j = threadIdx.x; j < cols; j += 32) y[blockIdx.x * cols + j] = __expf(x[j] - top) / sum;
}
void solve(const float *x, float *y, int rows, int cols) { online<<<rows, 32>>>(x, y, cols); }

// Wrong: is NaN
__global__ void softmax(const float *x, float *y,
                        int rows, int cols) {
    int t = threadIdx.x, row = blockIdx.x * 4 + threadIdx.y;
    if (row >= rows)
        return;
    int first = row * cols + t;
    float v[8], top = -INFINITY, sum = 0;
    for (int j = 0; j < 8; j++) {
        v[j] = t + 32 * j < cols ? x[first + 32 * j] : -INFINITY;
        top = fmaxf(top, v[j]);
    }
    for (int gap = 16; gap > 0; gap /= 2)
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, gap));
    for (int j = 0; j < 8; j++) {
        v[j] = __expf(v[j]);
        sum += v[j];
    }
    for (int gap = 16; gap > 0; gap /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, gap);
    float scale = 1 / sum;
    for (int j = 0; j < 8; j++)
        if (t + 32 * j < cols)
            y[first + 32 * j] = v[j] * scale;
}

void solve(const float *x, float *y, int rows, int cols) {
    softmax<<<(rows + 3) / 4, dim3(32, 4)>>>(x, y, rows, cols);
}
