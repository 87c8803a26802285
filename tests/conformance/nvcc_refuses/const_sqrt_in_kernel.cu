#include <cstdio>
#include <cmath>
const float scale = 1.0f / sqrtf(64.0f);
__global__ void k() { printf("%g\n", scale); } // here
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
