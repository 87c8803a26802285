// Shared memory and barriers: a tiled 256 x 256 matrix product.
#include <cstdio>

__global__ void matmul(float *a, float *b, float *c, int n) {
    __shared__ float ta[16][16];
    __shared__ float tb[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        ta[ty][tx] = a[row * n + t + tx];
        tb[ty][tx] = b[(t + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            sum += ta[ty][k] * tb[k][tx];
        }
        __syncthreads();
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
    matmul<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n * n; i++) {
        sum += (long long)c[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
