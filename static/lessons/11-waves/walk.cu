#include <stdio.h>

// Each thread follows a chain of links through memory.
__global__ void walk(const int *next, int *end) {
    int at = threadIdx.x;
    for (int hop = 0; hop < 8; hop++)
        at = next[at];
    end[blockIdx.x * blockDim.x + threadIdx.x] = at;
}

int main() {
    const int blocks = 16;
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
