#include <cstdio>

__managed__ float total;

__global__ void sum() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&total, 1.0f / (i + 1));
}

int main() {
    sum<<<32, 128>>>();
    cudaDeviceSynchronize();
    printf("%.7f\n", total);
}
