#include <stdio.h>

// A home-made barrier for the whole grid.
__device__ int arrived;

__global__ void meet() {
    if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {
        }
    }
    __syncthreads();
}

int main() {
    const int blocks = 16;
    meet<<<blocks, 64>>>();
    cudaDeviceSynchronize();
    printf("all met\n");
}
