#include <cstdio>

__global__ void visit(unsigned *count, unsigned limit) {
    unsigned ticket = atomicInc(count, limit);
    if (threadIdx.x < 8 && blockIdx.x == 0)
        printf("%u ", ticket);
}

__managed__ unsigned count;

int main() {
    const unsigned limit = 1;
    visit<<<4, 64>>>(&count, limit);
    cudaDeviceSynchronize();
    printf("\ncount: %u\n", count);
}
