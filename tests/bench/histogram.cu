// Atomics: a million values into 256 bins through a per-block shared histogram.
#include <cstdio>

__global__ void histogram(int *in, int *bins, int n) {
    __shared__ int partial[256];
    int t = threadIdx.x;
    partial[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x) {
        atomicAdd(&partial[(in[i] * 40503 + i) & 255], 1);
    }
    __syncthreads();
    atomicAdd(&bins[t], partial[t]);
}

int main() {
    const int n = 1 << 20;
    int *in, *bins;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&bins, 256 * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 17;
    }
    for (int i = 0; i < 256; i++) {
        bins[i] = 0;
    }
    histogram<<<64, 256>>>(in, bins, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < 256; i++) {
        sum += (long long)bins[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
