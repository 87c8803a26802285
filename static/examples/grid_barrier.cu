// Every block waits until all have arrived. This GPU
// holds 16 at a time, so try 16 blocks instead of 20.
#include <cstdio>
__device__ int arrived;

__global__ void meet() {
    if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {}
    }
    __syncthreads();
}

int main() {
    meet<<<20, 64>>>();
    cudaDeviceSynchronize();
    printf("all met\n");
}
