// In lockstep, the lock's winner waits for the losers.
// Press Compare to see it finish on an H100.
#include <cstdio>
__device__ int lock;
__managed__ int total;

__global__ void add() {
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence();
    total += threadIdx.x;
    __threadfence();
    atomicExch(&lock, 0);
}

int main() {
    add<<<1, 4>>>();
    cudaDeviceSynchronize();
    printf("total: %d\n", total);
}
