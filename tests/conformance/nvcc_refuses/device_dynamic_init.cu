#include <cstdio>
struct P {
    int x;
    __device__ P() { x = 1; }
};
__device__ P p; // here
__global__ void k() { printf("%d\n", p.x); }
int main() {
    k<<<1, 1>>>();
    cudaDeviceSynchronize();
}
