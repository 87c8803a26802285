#include <stdio.h>

// Each block leaves the product of its share in out.
__global__ void product(unsigned *x, int n, unsigned *out) {
    if (threadIdx.x == 0) {
        unsigned v = 1;
        for (int i = blockIdx.x; i < n; i += gridDim.x)
            v *= x[i];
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
