#include <cstdio>
#include <limits>
__global__ void k() { printf("%g\n", std::numeric_limits<float>::max()); } // here
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
