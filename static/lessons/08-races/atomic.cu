#include <cstdio>

__global__ void visit(unsigned *count, unsigned *tickets) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned ticket = atomicAdd(count, 1);
    tickets[i] = ticket;
}

__managed__ unsigned count, tickets[256];

int main() {
    visit<<<4, 64>>>(&count, tickets);
    cudaDeviceSynchronize();
    printf("count: %u\n", count);
    printf("thread 0 has ticket %u\n", tickets[0]);
}
