#include <cstdio>
__device__ int max(int a, int b) { return a > b ? a : b; } // here
__global__ void k() { printf("%d\n", max(1, 2)); }
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
