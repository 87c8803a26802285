// Double precision: Newton's method for a square root.
#include <cstdio>

__global__ void doubles(int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double square = in[i] + 1.5, root = square;
    for (int k = 0; k < 48; k++) {
        root = 0.5 * (root + square / root);
    }
    out[i] = (int)(root * 1000.0);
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
    doubles<<<n / 256, 256>>>(in, out);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
