#include <cstdio>

__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    return v;
}

__global__ void softmax(const float *x, float *y) {
    float e = expf(x[threadIdx.x]);
    y[threadIdx.x] = e / warp_sum(e);
}

__managed__ float x[32], y[32];

int main() {
    for (int i = 0; i < 32; i++)
        x[i] = 69 + i;
    softmax<<<1, 32>>>(x, y);
    cudaDeviceSynchronize();
    printf("%.2f\n", fabsf(y[31]));
}
