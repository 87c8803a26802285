#include <cstdlib>

__global__ void count(const int *x, int n, int *bins) {
    __shared__ int own[64];
    int t = threadIdx.x, first = blockIdx.x * blockDim.x + t;
    if (t < 64)
        own[t] = 0;
    __syncthreads();
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[x[i]], 1);
    __syncthreads();
    if (t < 64)
        atomicAdd(&bins[t], own[t]);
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
