#include <cstdio>
#define BINS 64

__global__ void histogram(const unsigned char *data, unsigned *bins, int n) {
    __shared__ unsigned own[BINS];
    if (threadIdx.x < BINS) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[data[i] / 4], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main() {
    const int n = 20000;
    unsigned char *data;
    unsigned *bins;
    cudaMallocManaged(&data, n);
    cudaMallocManaged(&bins, BINS * sizeof(unsigned));
    for (int i = 0; i < n; i++) data[i] = i * 7 % 83 + i * 11 % 89 + i * 13 % 79;
    cudaMemset(bins, 0, BINS * sizeof(unsigned));
    histogram<<<8, 256>>>(data, bins, n);
    cudaDeviceSynchronize();
    printf("done %u\n", bins[32]);
}
