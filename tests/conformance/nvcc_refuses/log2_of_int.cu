#include <cstdio>
#include <cmath>
__global__ void k() {
    int steps = log2(blockDim.x); // here
    printf("%d\n", steps);
}
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
