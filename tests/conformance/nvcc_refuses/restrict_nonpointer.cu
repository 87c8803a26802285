#include <cstdio>
__global__ void k(const float __restrict__ *p) { printf("ok\n"); } // here
int main() {
    k<<<1, 1>>>(0);
    cudaDeviceSynchronize();
}
