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

__global__ void softmax(const float *x, float *y) {
    int first = blockIdx.x * cols + threadIdx.x;
    float v[cols / 32], m = -INFINITY, sum = 0;
    for (int j = 0; j < cols / 32; j++) {
        v[j] = x[first + 32 * j];
        m = fmaxf(m, v[j]);
    }
    m = warp_max(m);
    for (int j = 0; j < cols / 32; j++) {
        v[j] = expf(v[j] - m);
        sum += v[j];
    }
    sum = warp_sum(sum);
    for (int j = 0; j < cols / 32; j++)
        y[first + 32 * j] = v[j] / sum;
}

int main() {
    const int rows = 256;
    size_t bytes = rows * cols * sizeof(float);
    float *x, *y;
    cudaMalloc(&x, bytes);
    cudaMalloc(&y, bytes);
    cudaMemset(x, 0, bytes);
    softmax<<<rows, 32>>>(x, y);
    cudaDeviceSynchronize();
}
