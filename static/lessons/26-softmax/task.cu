#include <cstdlib>

__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    return v;
}

// A block of one warp takes one row.
__global__ void centre(const float *x, float *y, int cols) {
    int row = blockIdx.x * cols;
    float sum = 0;
    for (int j = threadIdx.x; j < cols; j += 32)
        sum += x[row + j];
    float mean = warp_sum(sum) / cols;
    for (int j = threadIdx.x; j < cols; j += 32)
        y[row + j] = x[row + j] - mean;
}

__global__ void rescale(float *y, int cols) {
    float *row = y + blockIdx.x * cols, sum = 0;
    for (int j = threadIdx.x; j < cols; j += 32)
        sum += row[j] * row[j];
    float scale = rsqrtf(warp_sum(sum) / cols + 1e-5f);
    for (int j = threadIdx.x; j < cols; j += 32)
        row[j] *= scale;
}

// A row has at most 256 values.
void solve(const float *x, float *y, int rows, int cols) {
    centre<<<rows, 32>>>(x, y, cols);
    rescale<<<rows, 32>>>(y, cols);
}

// An array of small random numbers, on the GPU.
float *input(int count) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = rand() % 17 - 8;
    size_t bytes = count * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int rows = 64;
    const int cols = 256;
    float *x = input(rows * cols), *y;
    cudaMalloc(&y, rows * cols * sizeof(float));
    solve(x, y, rows, cols);
    cudaDeviceSynchronize();
}
