#include <cstdio>
__global__ void k() {
    __constant__ int c[2]; // here
    printf("%d\n", c[0]);
}
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
