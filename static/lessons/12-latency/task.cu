#include <stdio.h>

__global__ void square(const int *in, int *out, int n) {
    int step = blockDim.x;
    for (int i = threadIdx.x; i < n; i += step) {
        int a = in[i];
        out[i] = a * a;
    }
}

int main() {
    const int n = 2048;
    const int threads = 64;
    int *in, *out, sum = 0;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++)
        in[i] = i % 13 + 1;
    square<<<1, threads>>>(in, out, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += out[i] * (i % 5 + 1);
    printf("checksum %d\n", sum);
}
