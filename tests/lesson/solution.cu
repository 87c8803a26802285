#include <cstdio>

__managed__ int out[256];
__global__ void fill(int n) {
    int i = threadIdx.x;
    out[i] = i % 2 ? 2 : 1;
}

int main() {
    const int n = 64;
    fill<<<1, n>>>(n);
    cudaDeviceSynchronize();
    int sum = 0;
    for (int i = 0; i < n; i++) sum += out[i];
    printf("sum %d\n", sum);
}
