#include <stdio.h>

__managed__ int arrived, fewest = 1000000;

__global__ void before() {
    if (threadIdx.x == 0)
        atomicAdd(&arrived, 1);
}

__global__ void after() {
    if (threadIdx.x == 0)
        atomicMin(&fewest, arrived);
}

int main() {
    const int blocks = 40;
    before<<<blocks, 64>>>();
    after<<<blocks, 64>>>();
    cudaDeviceSynchronize();
    printf("every block saw %d arrivals\n", fewest);
}
