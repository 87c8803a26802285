#include <cstdio>

__global__ void visit(unsigned *count) {
    *count += 1;
}

__managed__ unsigned count;

int main() {
    visit<<<4, 64>>>(&count);
    cudaDeviceSynchronize();
    printf("count: %u\n", count);
}
