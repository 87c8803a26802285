#include <cstdio>

__global__ void largest(int *best) {
    int v = blockIdx.x + 1;
    if (v > *best)
        *best = v;
}

__managed__ int best;

int main() {
    largest<<<4, 1>>>(&best);
    cudaDeviceSynchronize();
    printf("largest: %d\n", best);
}
