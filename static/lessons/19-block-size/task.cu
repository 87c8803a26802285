#include <cstdlib>

#define BLOCK 32

// Each block first copies the table to shared memory.
__global__ void map(int *table, int *x, int n) {
    __shared__ int near[1024];
    for (int j = threadIdx.x; j < 1024; j += BLOCK)
        near[j] = table[j];
    __syncthreads();
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        x[i] = near[x[i]];
}

int main() {
    const int n = 16384;
    int *host = new int[n + 1024], *table, *x;
    for (int i = 0; i < n + 1024; i++)
        host[i] = rand() % 1024;
    cudaMalloc(&table, 1024 * sizeof(int));
    cudaMalloc(&x, n * sizeof(int));
    cudaMemcpy(table, host + n, 4096, cudaMemcpyDefault);
    cudaMemcpy(x, host, n * sizeof(int), cudaMemcpyDefault);
    map<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(table, x, n);
    cudaDeviceSynchronize();
}
