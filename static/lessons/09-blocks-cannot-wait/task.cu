#include <stdio.h>

__device__ int lowest = 1000000, arrived;

__global__ void first(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicMin(&lowest, x[i]);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {
        }
        __threadfence();
    }
    __syncthreads();
    if (i < n)
        x[i] -= lowest;
}

__global__ void second(int *x, int n) {}

int main() {
    const int n = 1500;
    const int threads = 64;
    int blocks = (n + threads - 1) / threads, sum = 0, *x;
    cudaMallocManaged(&x, n * sizeof(int));
    for (int i = 0; i < n; i++)
        x[i] = 9000 - 3 * i + i % 7;
    first<<<blocks, threads>>>(x, n);
    second<<<blocks, threads>>>(x, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += x[i];
    printf("sum %d\n", sum);
}
