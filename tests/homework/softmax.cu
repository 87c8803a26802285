#include <cstdlib>

__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    return v;
}

__global__ void softmax(const float *x, float *y, int cols) {}

int main() {
    const int rows = 3;
    const int cols = 100;
    float *x, *y;
    cudaMallocManaged(&x, rows * cols * sizeof(float));
    cudaMallocManaged(&y, rows * cols * sizeof(float));
    for (int i = 0; i < rows * cols; i++) x[i] = 90 + rand() % 1000 / 100.0f;
    softmax<<<rows, 32>>>(x, y, cols);
    cudaDeviceSynchronize();
    cudaFree(x);
    cudaFree(y);
}
