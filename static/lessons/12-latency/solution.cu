#include <stdio.h>

__global__ void square(const int *in, int *out, int n) {
    int step = blockDim.x, i = threadIdx.x;
    for (; i + 3 * step < n; i += 4 * step) {
        int a = in[i];
        int b = in[i + step];
        int c = in[i + 2 * step];
        int d = in[i + 3 * step];
        out[i] = a * a;
        out[i + step] = b * b;
        out[i + 2 * step] = c * c;
        out[i + 3 * step] = d * d;
    }
    for (; i < n; i += step)
        out[i] = in[i] * in[i];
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
