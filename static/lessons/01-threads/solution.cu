#include <cstdio>

// Set out[i] = i * i for every i below n.
__global__ void squares(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i * i;
}

int main() {
    const int n = 100;
    const int threads = 32;
    int *out, sum = 0;
    cudaMallocManaged(&out, n * sizeof(int));
    cudaMemset(out, 0, n * sizeof(int));
    int blocks = (n + threads - 1) / threads;
    squares<<<blocks, threads>>>(out, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += out[i] * (i % 7 + 1);
    printf("checksum %d\n", sum);
}
