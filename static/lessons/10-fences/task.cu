#include <stdio.h>

__global__ void tally(const int *x, int n, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int found = __syncthreads_count(i < n && x[i] > 0);
    if (threadIdx.x == 0) {
        count[blockIdx.x] = found;
        __threadfence();
        if (blockIdx.x == gridDim.x - 1) {
            for (int b = 1; b < gridDim.x; b++)
                count[b] += count[b - 1];
        }
    }
}

int main() {
    const int n = 1500;
    const int threads = 64;
    int blocks = (n + threads - 1) / threads, sum = 0;
    int *x, *count;
    cudaMallocManaged(&x, n * sizeof(int));
    cudaMallocManaged(&count, blocks * sizeof(int));
    for (int i = 0; i < n; i++)
        x[i] = i * i % 11 - 4;
    tally<<<blocks, threads>>>(x, n, count);
    cudaDeviceSynchronize();
    for (int b = 0; b < blocks; b++)
        sum += count[b];
    printf("checksum %d\n", sum);
}
