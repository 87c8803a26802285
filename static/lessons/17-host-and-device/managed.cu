#include <cstdio>
#include <cstdlib>

__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

int main() {
    const int n = 1 << 16;
    float *x;
    cudaMallocManaged(&x, n * sizeof(float));
    for (int i = 0; i < n; i++)
        x[i] = i;
    twice<<<n / 256, 256>>>(x, n);
    twice<<<n / 256, 256>>>(x, n);
    cudaDeviceSynchronize();
    printf("%g\n", x[21]);
}
