#include <stdio.h>

// Every 16th block has a much longer walk.
__global__ void walk(const int *next, int *end) {
    int at = threadIdx.x;
    int hops = blockIdx.x % 16 == 0 ? 24 : 2;
    for (int hop = 0; hop < hops; hop++)
        at = next[at];
    end[blockIdx.x * blockDim.x + threadIdx.x] = at;
}

int main() {
    const int blocks = 64;
    int *next, *end, sum = 0;
    cudaMallocManaged(&next, 32 * sizeof(int));
    cudaMallocManaged(&end, blocks * 32 * sizeof(int));
    for (int i = 0; i < 32; i++)
        next[i] = (i + 1) % 32;
    walk<<<blocks, 32>>>(next, end);
    cudaDeviceSynchronize();
    for (int i = 0; i < blocks * 32; i++)
        sum += end[i];
    printf("sum %d\n", sum);
}
