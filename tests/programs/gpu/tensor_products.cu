// Products of numbers that are not exact in any type, so that every rounding of a tensor core shows.
#include <cstdio>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

template <int M, int N, int K, typename Kind, typename T, typename Sum, typename OrderA, typename OrderB>
__global__ void product(const T *a, const T *b, Sum *c, wmma::layout_t order) {
    __shared__ __align__(32) T staged[32 * 32];
    for (int i = threadIdx.x; i < 32 * 32; i += 32) staged[i] = b[i];
    __syncwarp();
    wmma::fragment<wmma::matrix_a, M, N, K, Kind, OrderA> left;
    wmma::fragment<wmma::matrix_b, M, N, K, Kind, OrderB> right;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum, result;
    wmma::load_matrix_sync(sum, c, 32, order);
    wmma::load_matrix_sync(left, a, 32);
    wmma::load_matrix_sync(right, staged, 32);
    wmma::mma_sync(result, left, right, sum);
    wmma::store_matrix_sync(c, result, 32, order);
}

unsigned state = 1;
float next(float scale) {
    state = state * 1664525 + 1013904223;
    return ((int)(state >> 8) - (1 << 23)) / 8388608.0f * scale / (scale > 50 ? 1 : 1 << (state >> 4 & 3));
}

template <int M, int N, int K, typename Kind, typename T, typename Sum, typename OrderA, typename OrderB>
void run(const char *name, float scale, wmma::layout_t order) {
    T *a, *b;
    Sum *c;
    cudaMallocManaged(&a, 1024 * sizeof(T));
    cudaMallocManaged(&b, 1024 * sizeof(T));
    cudaMallocManaged(&c, 1024 * sizeof(Sum));
    for (int i = 0; i < 1024; i++) {
        a[i] = (T)next(scale);
        b[i] = (T)next(scale);
        c[i] = (Sum)next(scale);
    }
    product<M, N, K, Kind, T, Sum, OrderA, OrderB><<<1, 32>>>(a, b, c, order);
    cudaDeviceSynchronize();
    unsigned bits = 0;
    for (size_t i = 0; i < 1024 * sizeof(Sum); i++) bits = bits * 31 + ((unsigned char *)c)[i];
    printf("%s %dx%dx%d: %.9g %.9g %.9g %08x\n", name, M, N, K, (double)c[0], (double)c[33], (double)c[7 * 32 + 5], bits);
}

template <int M, int N> void shape() {
    using wmma::col_major;
    using wmma::row_major;
    run<M, N, 16, half, half, float, row_major, row_major>("half", 4, wmma::mem_row_major);
    run<M, N, 16, half, half, float, col_major, col_major>("half", 4, wmma::mem_col_major);
    run<M, N, 16, half, half, half, row_major, col_major>("half sums", 4, wmma::mem_row_major);
    run<M, N, 16, half, half, half, col_major, row_major>("half sums", 4, wmma::mem_col_major);
    run<M, N, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, col_major>("bfloat16", 4, wmma::mem_row_major);
    run<M, N, 16, signed char, signed char, int, row_major, col_major>("bytes", 100, wmma::mem_row_major);
    run<M, N, 16, signed char, signed char, int, col_major, row_major>("bytes", 100, wmma::mem_col_major);
}

int main() {
    shape<16, 16>();
    shape<32, 8>();
    shape<8, 32>();
    run<16, 16, 8, wmma::precision::tf32, float, float, wmma::row_major, wmma::row_major>("tf32", 4, wmma::mem_row_major);
    run<16, 16, 8, wmma::precision::tf32, float, float, wmma::col_major, wmma::col_major>("tf32", 4, wmma::mem_col_major);
    run<8, 8, 4, double, double, double, wmma::row_major, wmma::col_major>("double", 4, wmma::mem_row_major);
}
