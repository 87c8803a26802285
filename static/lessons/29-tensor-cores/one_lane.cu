#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

// Each warp computes one tile of c, of 16 x 16 cells.
__global__ void product(half *a, half *b, float *c, int n) {
    int top = blockIdx.y * 64 + threadIdx.y / 4 * 16;
    int left = blockIdx.x * 64 + threadIdx.y % 4 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(fa, a + top * n + k, n);
        load_matrix_sync(fb, b + k * n + left, n);
        mma_sync(sum, fa, fb, sum);
    }
    c += top * n + left;
    if (threadIdx.x == 0)
        store_matrix_sync(c, sum, n, mem_row_major);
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
    dim3 grid(n / 64, n / 64), block(32, 16);
    product<<<grid, block>>>(a, b, c, n);
    cudaDeviceSynchronize();
}
