#include <stdio.h>

__global__ void sum(const int *x, int n, int *total) {
    __shared__ int part[8];
    int t = threadIdx.x, v = 0;
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += step)
        v += x[i];
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_down_sync(0xffffffff, v, gap);
    if (t % 32 == 0)
        part[t / 32] = v;
    __syncthreads();
    if (t == 0) {
        for (int w = 1; w < blockDim.x / 32; w++)
            v += part[w];
        atomicAdd(total, v);
    }
}

int main() {
    const int n = 32768;
    const int blocks = 16;
    const int threads = 256;
    int *x, *total;
    cudaMallocManaged(&x, n * sizeof(int));
    cudaMallocManaged(&total, sizeof(int));
    for (int i = 0; i < n; i++)
        x[i] = i % 7;
    *total = 0;
    sum<<<blocks, threads>>>(x, n, total);
    cudaDeviceSynchronize();
    printf("total %d\n", *total);
}
