// Calls two deep, with an early return that splits warps.
#include <cstdio>

__device__ int limit(int value, int most) {
    if (value > most) {
        return most;
    }
    return value;
}

__device__ int blend(int a, int b) {
    return limit(3 * a + b, 2000) - limit(b, 500);
}

__global__ void calls(int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = in[i];
    for (int k = 0; k < 32; k++) {
        value = blend(value & 1023, k * 20);
    }
    out[i] = value;
}

int main() {
    const int n = 1 << 16;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 1009;
        out[i] = 0;
    }
    calls<<<n / 256, 256>>>(in, out);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
