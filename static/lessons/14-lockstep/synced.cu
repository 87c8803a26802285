#include <stdio.h>

__device__ int ready;

__global__ void tell() {
    __shared__ int box;
    int t = threadIdx.x;
    if (t == 0)
        box = 0;
    __syncthreads();
    if (t < 32) {
        if (t == 0) {
            while (atomicAdd(&ready, 0) == 0) {
            }
            box = 7;
        }
        __syncwarp();
        int got = box;
        if (t == 1)
            printf("lane 1 got %d\n", got);
    } else { // The second warp takes its time.
        long long start = clock64();
        while (clock64() - start < 10000) {
        }
        atomicExch(&ready, 1);
    }
}

int main() {
    tell<<<1, 33>>>();
    cudaDeviceSynchronize();
}
