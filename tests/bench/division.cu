// Integer division by values that differ from lane to lane: Euclid's algorithm.
#include <cstdio>

__global__ void division(int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int a = i + 100003, b = in[i] + 1, quotients = 0;
    while (b != 0) {
        int rest = a % b;
        quotients += a / b;
        a = b;
        b = rest;
    }
    out[i] = quotients + a;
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
    division<<<n / 256, 256>>>(in, out);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
