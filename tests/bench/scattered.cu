// Scattered loads: no two lanes of a warp share a sector.
#include <cstdio>

__global__ void scattered(int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int at = i;
    int sum = 0;
    for (int k = 0; k < 4; k++) {
        at = at * 1664525u + 1013904223u;
        sum += in[(at >> 8) & (n - 1)];
    }
    out[i] = sum;
}

int main() {
    const int n = 1 << 18;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 1009;
        out[i] = 0;
    }
    scattered<<<n / 256, 256>>>(in, out, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
