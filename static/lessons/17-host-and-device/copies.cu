#include <cstdio>
#include <cstdlib>

__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

int main() {
    const int n = 64;
    size_t bytes = n * sizeof(float);
    float *x = (float *)calloc(n, sizeof(float)), *d_x;
    x[21] = 21;
    cudaMalloc(&d_x, bytes);
    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    twice<<<(n + 255) / 256, 256>>>(d_x, n);
    cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    printf("%g\n", x[21]);
}
