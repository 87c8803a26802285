#include <stdio.h>

__global__ void sum(const int *x, int n, int *total) {
    __shared__ int part[256];
    int t = threadIdx.x, v = 0;
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += step)
        v += x[i];
    part[t] = v;
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            part[t] += part[t + gap];
    }
    if (t == 0)
        atomicAdd(total, part[0]);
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
