#include <cstdio>
__global__ __host__ void k() { printf("hi\n"); } // here
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
