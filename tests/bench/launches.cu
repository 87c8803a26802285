// Many small launches: 2,000 of them, with 512 threads each.
#include <cstdio>

__global__ void launches(int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] += in[i];
}

int main() {
    const int n = 1 << 9;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 1009;
        out[i] = 0;
    }
    for (int round = 0; round < 2000; round++) {
        launches<<<n / 256, 256>>>(in, out);
    }
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
