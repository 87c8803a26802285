#include <stdio.h>

__global__ void scan(int *x, int n) {
    __shared__ volatile int box[256];
    int t = threadIdx.x, lane = t % 32;
    int i = blockIdx.x * blockDim.x + t;
    int v = i < n ? x[i] : 0;
    for (int gap = 1; gap < 32; gap *= 2) {
        box[t] = v;
        if (lane >= gap)
            v += box[t - gap];
    }
    if (i < n)
        x[i] = v;
}

int main() {
    const int n = 128;
    const int threads = 64;
    int blocks = (n + threads - 1) / threads, sum = 0, *x;
    cudaMallocManaged(&x, n * sizeof(int));
    for (int i = 0; i < n; i++)
        x[i] = i % 9 + 1;
    scan<<<blocks, threads>>>(x, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += x[i];
    printf("checksum %d\n", sum);
}
