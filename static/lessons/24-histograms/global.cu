#include <cstdlib>

__global__ void count(const int *x, int n, int *bins) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[x[i]], 1);
}

int main() {
    const int n = 1 << 16;
    const int values = 64;
    const int blocks = 64;
    int *host = new int[n], *x, *bins;
    for (int i = 0; i < n; i++)
        host[i] = (rand() % values + rand() % values) / 2;
    cudaMalloc(&x, n * sizeof(int));
    cudaMalloc(&bins, 64 * sizeof(int));
    cudaMemcpy(x, host, n * sizeof(int), cudaMemcpyDefault);
    cudaMemset(bins, 0, 64 * sizeof(int));
    count<<<blocks, 256>>>(x, n, bins);
    cudaDeviceSynchronize();
}
