#include <stdio.h>

__global__ void pass(int *out) {
    int lane = threadIdx.x;
    int mine = 10 * (lane + 1);
    int left = __shfl_up_sync(0xffffffff, mine, 1);
    out[lane] = left;
}

__managed__ int got[32];

int main() {
    pass<<<1, 32>>>(got);
    cudaDeviceSynchronize();
    printf("%d %d %d %d\n", got[0], got[1], got[2], got[3]);
}
