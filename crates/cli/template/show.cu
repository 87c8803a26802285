#include <cstdio>

const int n = 100;
__managed__ float a[n], b[n], c[n];

__global__ void add() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main() {
    for (int i = 0; i < n; i++) {
        a[i] = i;
        b[i] = 1;
    }
    add<<<(n + 63) / 64, 64>>>();
    cudaDeviceSynchronize();
    printf("%g\n", c[n - 1]);
}
