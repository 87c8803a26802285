#include <cstdio>

// Triple each of the n values, exactly once.
__global__ void triple(int *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= 3;
}

int main() {
    const int n = 2048;
    const int blocks = 32;
    const int threads = 32;
    int *values, sum = 0;
    cudaMallocManaged(&values, n * sizeof(int));
    for (int i = 0; i < n; i++)
        values[i] = i % 11 + 1;
    triple<<<blocks, threads>>>(values, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += values[i] * (i % 7 + 1);
    printf("checksum %d\n", sum);
}
