// A grid-stride loop over 64-bit indices.
#include <cstdio>

__global__ void wide_indices(int *in, int *out, int n) {
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        out[i] = in[i] + in[n - 1 - i];
    }
}

int main() {
    const int n = 1 << 20;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 1009;
        out[i] = 0;
    }
    wide_indices<<<64, 256>>>(in, out, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
