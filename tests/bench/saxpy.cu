// Memory-bound: one load pair and one store per thread, a million threads.
#include <cstdio>

__global__ void saxpy(float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = 2.0f * x[i] + y[i];
    }
}

int main() {
    const int n = 1 << 20;
    float *x, *y;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    for (int i = 0; i < n; i++) {
        x[i] = i % 17;
        y[i] = i % 5;
    }
    saxpy<<<n / 256, 256>>>(x, y, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)y[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
