#include <cstdlib>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

// c = max(a * b, 0). a has m rows of k, and b has k rows
// of n. All three sizes are multiples of 16.
__global__ void layer(half *a, half *b, float *c,
                      int n, int k) {
    int col = blockIdx.x * 16 + threadIdx.x;
    int row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += __half2float(a[row * k + i]) *
               __half2float(b[i * n + col]);
    c[row * n + col] = fmaxf(sum, 0);
}

void solve(half *a, half *b, float *c, int m, int n, int k) {
    dim3 grid(n / 16, m / 16);
    layer<<<grid, dim3(16, 16)>>>(a, b, c, n, k);
}

half *input(int count) {
    half *host = new half[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = __float2half(rand() % 17 - 8);
    size_t bytes = count * sizeof(half);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    return device;
}

int main() {
    const int m = 64;
    const int n = 64;
    const int k = 64;
    half *a = input(m * k), *b = input(k * n);
    float *c;
    cudaMalloc(&c, m * n * sizeof(float));
    solve(a, b, c, m, n, k);
    cudaDeviceSynchronize();
}
