#include <cstdio>

// Even elements get one treatment, odd ones another.
__global__ void treat(int *values, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n)
        return;
    int evens = (n + 1) / 2;
    int i = t < evens ? 2 * t : 2 * (t - evens) + 1;
    int v = values[i];
    if (i % 2 == 0) {
        for (int r = 0; r < 12; r++)
            v = (v * v + r) % 1009;
    } else {
        for (int r = 0; r < 16; r++)
            v = (v * 5 + v / 8) % 1013;
    }
    values[i] = v;
}

int main() {
    const int n = 256;
    const int threads = 64;
    int *values, sum = 0;
    cudaMallocManaged(&values, n * sizeof(int));
    for (int i = 0; i < n; i++)
        values[i] = i;
    int blocks = (n + threads - 1) / threads;
    treat<<<blocks, threads>>>(values, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += values[i] * (i % 7 + 1);
    printf("checksum %d\n", sum);
}
