#include <stdio.h>

__device__ int part[40], tickets;

__global__ void total() {
    part[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    int ticket = atomicAdd(&tickets, 1);
    if (ticket == gridDim.x - 1) {
        __threadfence();
        int sum = 0;
        for (int b = 0; b < gridDim.x; b++)
            sum += part[b];
        printf("block %d adds up %d\n", blockIdx.x, sum);
    }
}

int main() {
    total<<<40, 1>>>();
    cudaDeviceSynchronize();
}
