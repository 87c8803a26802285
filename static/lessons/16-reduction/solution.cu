#include <stdio.h>

// Each block leaves the product of its share in out.
__global__ void product(unsigned *x, int n, unsigned *out) {
    __shared__ unsigned part[32];
    int t = threadIdx.x, step = gridDim.x * blockDim.x;
    unsigned v = 1;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += step)
        v *= x[i];
    for (int gap = 16; gap > 0; gap /= 2)
        v *= __shfl_down_sync(0xffffffff, v, gap);
    if (t % 32 == 0)
        part[t / 32] = v;
    __syncthreads();
    if (t == 0) {
        for (int w = 1; w < blockDim.x / 32; w++)
            v *= part[w];
        out[blockIdx.x] = v;
    }
}

int main() {
    const int n = 16384;
    const int blocks = 8;
    const int threads = 256;
    unsigned *x, *out, all = 1;
    cudaMallocManaged(&x, n * sizeof(unsigned));
    cudaMallocManaged(&out, blocks * sizeof(unsigned));
    for (int i = 0; i < n; i++)
        x[i] = 2 * (i % 1000) + 3;
    product<<<blocks, threads>>>(x, n, out);
    cudaDeviceSynchronize();
    for (int b = 0; b < blocks; b++)
        all *= out[b];
    printf("product %u\n", all);
}
