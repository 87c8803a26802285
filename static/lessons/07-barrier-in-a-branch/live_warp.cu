#include <cstdio>

__device__ int passed;

// Warp 0 goes to the barrier. Warp 1 skips it, and stays
// alive until warp 0 has got through.
__global__ void skip() {
    if (threadIdx.x < 32) {
        __syncthreads();
        atomicExch(&passed, 1);
    } else {
        while (atomicAdd(&passed, 0) == 0) {
        }
    }
}

int main() {
    skip<<<1, 64>>>();
    cudaDeviceSynchronize();
    printf("finished\n");
}
