#include <cstdio>
__global__ void norm(float *p) { p[0] = 1; }
__managed__ int index[4]; // here
int main() {
    float *d;
    cudaMalloc(&d, 4);
    norm<<<1, 1>>>(d);
    printf("%d\n", cudaDeviceSynchronize());
}
