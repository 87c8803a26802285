// Kernels in half precision, on tensor cores and with asynchronous copies.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
const int COUNT = 1 << 20, SIDE = 256, DEPTH = 1024;

template <typename T> __global__ void fill(T *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = T(float(i % 5));
}
template <typename T> __global__ void multiply_add(const T *x, T *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i] * x[i] + y[i];
}
template <typename T> __global__ void polynomial(const T *x, T *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T at = x[i], sum = at;
    for (int power = 0; power < 200; power++) sum = sum * at + at;
    y[i] = sum;
}
__global__ void sigmoid(const half *x, half *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = half(1.0f) / (half(1.0f) + hexp(-x[i]));
}
__global__ void row_sums(const nv_bfloat16 *matrix, float *sums) {
    float sum = 0;
    for (int i = threadIdx.x; i < DEPTH; i += 32) sum += float(matrix[blockIdx.x * DEPTH + i]);
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
// Each warp makes TILES by TILES tiles of the product.
template <typename T, typename Sum, int TILES> __global__ void product(const T *a, const T *b, Sum *c) {
    int row = blockIdx.y * 16 * TILES, column = blockIdx.x * 16 * TILES;
    fragment<accumulator, 16, 16, 16, Sum> sums[TILES][TILES];
    for (auto &line : sums) for (auto &sum : line) fill_fragment(sum, Sum(0));
    for (int k = 0; k < DEPTH; k += 16) {
        fragment<matrix_a, 16, 16, 16, T, row_major> left[TILES];
        fragment<matrix_b, 16, 16, 16, T, col_major> right[TILES];
        for (int i = 0; i < TILES; i++) {
            load_matrix_sync(left[i], a + (row + 16 * i) * DEPTH + k, DEPTH);
            load_matrix_sync(right[i], b + (column + 16 * i) * DEPTH + k, DEPTH);
        }
        for (int i = 0; i < TILES; i++)
            for (int j = 0; j < TILES; j++) mma_sync(sums[i][j], left[i], right[j], sums[i][j]);
    }
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++)
            store_matrix_sync(c + (row + 16 * i) * SIDE + column + 16 * j, sums[i][j], SIDE, mem_row_major);
}
template <int STAGES> __global__ void staged(const float *in, float *out) {
    __shared__ float tiles[STAGES][128];
    const float *mine = in + blockIdx.x * 64 * 128 + threadIdx.x;
    float sum = 0;
    for (int used = 0, fetched = 0; used < 64; used++) {
        for (; fetched < used + STAGES; fetched++) {
            if (fetched < 64) __pipeline_memcpy_async(&tiles[fetched % STAGES][threadIdx.x], mine + fetched * 128, 4);
            __pipeline_commit();
        }
        __pipeline_wait_prior(STAGES - 1);
        __syncthreads();
        sum += tiles[used % STAGES][127 - threadIdx.x];
        __syncthreads();
    }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}

template <typename T> T *filled() {
    T *values;
    cudaMalloc(&values, COUNT * sizeof(T));
    fill<<<COUNT / 256, 256>>>(values);
    return values;
}
int main() {
    float *x = filled<float>(), *y = filled<float>();
    half *h = filled<half>(), *g = filled<half>();
    nv_bfloat16 *b = filled<nv_bfloat16>();
    signed char *bytes = filled<signed char>();
    multiply_add<<<COUNT / 256, 256>>>(h, g);
    multiply_add<<<COUNT / 512, 256>>>((half2 *)h, (half2 *)g);
    polynomial<<<512, 256>>>(h, g);
    polynomial<<<256, 256>>>((half2 *)h, (half2 *)g);
    sigmoid<<<COUNT / 256, 256>>>(h, g);
    row_sums<<<COUNT / DEPTH, 32>>>(b, y);
    product<half, float, 1><<<dim3(16, 16), 32>>>(h, h, y);
    product<half, float, 2><<<dim3(8, 8), 32>>>(h, h, y);
    product<half, half, 2><<<dim3(8, 8), 32>>>(h, h, g);
    product<nv_bfloat16, float, 2><<<dim3(8, 8), 32>>>(b, b, y);
    product<signed char, int, 2><<<dim3(8, 8), 32>>>(bytes, bytes, (int *)y);
    staged<1><<<128, 128>>>(x, y);
    staged<2><<<128, 128>>>(x, y);
    staged<4><<<128, 128>>>(x, y);
    float first;
    cudaMemcpy(&first, y, sizeof first, cudaMemcpyDeviceToHost);
    printf("%g\n", first);
}
