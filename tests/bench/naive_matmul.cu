// Global loads: an untiled 256 x 256 matrix product.
#include <cstdio>

__global__ void naive(float *a, float *b, float *c, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + col];
    }
    c[row * n + col] = sum;
}

int main() {
    const int n = 256;
    float *a, *b, *c;
    cudaMallocManaged(&a, n * n * sizeof(float));
    cudaMallocManaged(&b, n * n * sizeof(float));
    cudaMallocManaged(&c, n * n * sizeof(float));
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 17;
        b[i] = i % 5;
    }
    naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n * n; i++) {
        sum += (long long)c[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
