#include <cstdio>

__global__ void hello() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    printf("%d ", i);
}

int main() {
    const int blocks = 5;
    const int threads = 5;
    hello<<<blocks, threads>>>();
    cudaDeviceSynchronize();
    printf("\n");
}
