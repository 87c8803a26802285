#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

// Each warp computes 2 x 2 tiles, and uses a load twice.
__global__ void product(half *a, half *b, float *c, int n) {
    int top = blockIdx.y * 64 + threadIdx.y / 2 * 32;
    int left = blockIdx.x * 64 + threadIdx.y % 2 * 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> fa[2];
    fragment<matrix_b, 16, 16, 16, half, row_major> fb[2];
    fragment<accumulator, 16, 16, 16, float> sum[4];
    for (int t = 0; t < 4; t++)
        fill_fragment(sum[t], 0.0f);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(fa[i], a + (top + 16 * i) * n + k, n);
            load_matrix_sync(fb[i], b + k * n + left + 16 * i, n);
        }
        for (int t = 0; t < 4; t++)
            mma_sync(sum[t], fa[t / 2], fb[t % 2], sum[t]);
    }
    for (int t = 0; t < 4; t++) {
        float *tile = c + (top + t / 2 * 16) * n + left + t % 2 * 16;
        store_matrix_sync(tile, sum[t], n, mem_row_major);
    }
}

int main() {
    const int n = 64;
    half *a, *b;
    float *c;
    cudaMalloc(&a, n * n * sizeof(half));
    cudaMalloc(&b, n * n * sizeof(half));
    cudaMalloc(&c, n * n * sizeof(float));
    cudaMemset(a, 0, n * n * sizeof(half));
    cudaMemset(b, 0, n * n * sizeof(half));
    dim3 grid(n / 64, n / 64), block(32, 4);
    product<<<grid, block>>>(a, b, c, n);
    cudaDeviceSynchronize();
}
