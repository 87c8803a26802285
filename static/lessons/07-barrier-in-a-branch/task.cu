#include <cstdio>

// Each block adds up its values. Every round halves
// the threads that work. blockDim.x is a power of two.
__global__ void add(const int *in, int *sums, int n) {
    __shared__ int part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (i >= n)
        return;
    part[t] = in[i];
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) {
            __syncthreads();
            part[t] += part[t + gap];
        }
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}

int main() {
    const int n = 100;
    const int threads = 64;
    int blocks = (n + threads - 1) / threads, check = 0;
    int *in, *sums;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&sums, blocks * sizeof(int));
    for (int i = 0; i < n; i++)
        in[i] = i % 11 + 1;
    add<<<blocks, threads>>>(in, sums, n);
    cudaDeviceSynchronize();
    for (int b = 0; b < blocks; b++)
        check += sums[b] * (b + 1);
    printf("checksum %d\n", check);
}
