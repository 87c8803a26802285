#include <cstdio>

__managed__ int out[256];
__global__ void fill(int n) {
    int i = threadIdx.x;
    if (i % 2) out[i] = 2; else out[i] = 1;
}

int main() {
    const int n = 64;
    fill<<<1, n>>>(n);
    cudaDeviceSynchronize();
    int sum = 0;
    for (int i = 0; i < n; i++) sum += out[i];
    printf("sum %d\n", sum);
}
