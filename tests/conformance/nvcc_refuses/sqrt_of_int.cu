#include <cstdio>
#include <cmath>
__global__ void k(int d) { printf("%g\n", 1.0 / sqrt(d)); } // here
int main() {
    k<<<1, 1>>>(4);
    cudaDeviceSynchronize();
}
