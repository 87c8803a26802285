#include <cstdio>

__device__ int passed;

// Lane 0 of each warp goes to the barrier. The other
// lanes stay alive until somebody has got through it.
__global__ void delegate() {
    if (threadIdx.x % 32 == 0) {
        __syncthreads();
        atomicExch(&passed, 1); // Sets the flag.
    }
    while (atomicAdd(&passed, 0) == 0) { // Reads it.
    }
}

int main() {
    delegate<<<1, 64>>>();
    cudaDeviceSynchronize();
    printf("finished\n");
}
