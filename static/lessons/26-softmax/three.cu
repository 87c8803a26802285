const int cols = 256;

__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    return v;
}

__device__ float warp_max(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, gap));
    return v;
}

// In each kernel, a block of one warp takes one row.
__global__ void largest(const float *x, float *top) {
    float m = -INFINITY;
    for (int j = threadIdx.x; j < cols; j += 32)
        m = fmaxf(m, x[blockIdx.x * cols + j]);
    m = warp_max(m);
    if (threadIdx.x == 0)
        top[blockIdx.x] = m;
}

__global__ void power(const float *x, float *top, float *y) {
    int row = blockIdx.x * cols;
    for (int j = threadIdx.x; j < cols; j += 32)
        y[row + j] = expf(x[row + j] - top[blockIdx.x]);
}

__global__ void divide(float *y) {
    float *row = y + blockIdx.x * cols, sum = 0;
    for (int j = threadIdx.x; j < cols; j += 32)
        sum += row[j];
    sum = warp_sum(sum);
    for (int j = threadIdx.x; j < cols; j += 32)
        row[j] /= sum;
}

int main() {
    const int rows = 256;
    size_t bytes = rows * cols * sizeof(float);
    float *x, *y, *top;
    cudaMalloc(&top, rows * sizeof(float));
    cudaMalloc(&x, bytes);
    cudaMalloc(&y, bytes);
    cudaMemset(x, 0, bytes);
    largest<<<rows, 32>>>(x, top);
    power<<<rows, 32>>>(x, top, y);
    divide<<<rows, 32>>>(y);
    cudaDeviceSynchronize();
}
