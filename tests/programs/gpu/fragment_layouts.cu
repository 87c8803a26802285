// Which element of its tile each lane holds, for every shape and type of fragment. Each tile holds
// its own indices. A row shows lane 0's elements, the first of some other lanes, and a sum over all.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

__managed__ int held[32][16], count;
__managed__ __align__(32) char memory[4096];

template <typename Fragment> __device__ void note(const Fragment &tile) {
    for (int i = 0; i < tile.num_elements; i++) held[threadIdx.x][i] = (int)(float)tile.x[i];
    if (threadIdx.x == 0) count = tile.num_elements;
}
template <typename Fragment, typename T> __global__ void load_factor(int stride) {
    Fragment tile;
    load_matrix_sync(tile, (const T *)memory, stride);
    note(tile);
}
template <typename Fragment, typename T> __global__ void load_sum(int stride, layout_t layout) {
    Fragment tile;
    load_matrix_sync(tile, (const T *)memory, stride, layout);
    note(tile);
}

// Narrow types cannot count to 512, so rows and columns are found in two passes.
template <typename T, typename Launch> void show(const char *name, int rows, int columns, bool by_rows, Launch launch) {
    int stride = by_rows ? columns : rows, place[32][16] = {};
    if (stride * sizeof(T) < 16) stride = 16;
    for (int pass = 0; pass < 2; pass++) {
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < columns; c++) ((T *)memory)[by_rows ? r * stride + c : c * stride + r] = (T)(float)(pass ? c : r);
        launch(stride);
        cudaDeviceSynchronize();
        for (int lane = 0; lane < 32; lane++)
            for (int i = 0; i < count; i++) place[lane][i] = 100 * place[lane][i] + held[lane][i];
    }
    unsigned sum = 0;
    printf("%s %dx%d %zu:", name, rows, columns, sizeof(T));
    for (int i = 0; i < count; i++) printf(" %d,%d", place[0][i] / 100, place[0][i] % 100);
    printf(" |");
    for (int lane : {1, 4}) printf(" %d,%d", place[lane][0] / 100, place[lane][0] % 100);
    for (int lane = 0; lane < 32; lane++)
        for (int i = 0; i < count; i++) sum = sum * 31 + place[lane][i];
    printf(" | %08x\n", sum);
}

template <int M, int N, int K, typename Kind, typename T> void factors() {
    show<T>("a by rows", M, K, true, [](int s) { load_factor<fragment<matrix_a, M, N, K, Kind, row_major>, T><<<1, 32>>>(s); });
    show<T>("a by columns", M, K, false, [](int s) { load_factor<fragment<matrix_a, M, N, K, Kind, col_major>, T><<<1, 32>>>(s); });
    show<T>("b by rows", K, N, true, [](int s) { load_factor<fragment<matrix_b, M, N, K, Kind, row_major>, T><<<1, 32>>>(s); });
    show<T>("b by columns", K, N, false, [](int s) { load_factor<fragment<matrix_b, M, N, K, Kind, col_major>, T><<<1, 32>>>(s); });
}
template <int M, int N, int K, typename T> void sums() {
    show<T>("c by rows", M, N, true, [](int s) { load_sum<fragment<accumulator, M, N, K, T>, T><<<1, 32>>>(s, mem_row_major); });
    show<T>("c by columns", M, N, false, [](int s) { load_sum<fragment<accumulator, M, N, K, T>, T><<<1, 32>>>(s, mem_col_major); });
}
template <int M, int N> void shape() {
    printf("%d x %d x 16\n", M, N);
    factors<M, N, 16, half, half>();
    factors<M, N, 16, __nv_bfloat16, __nv_bfloat16>();
    factors<M, N, 16, signed char, signed char>();
    sums<M, N, 16, float>();
    sums<M, N, 16, half>();
    sums<M, N, 16, int>();
}

int main() {
    shape<16, 16>();
    shape<32, 8>();
    shape<8, 32>();
    factors<16, 16, 8, precision::tf32, float>();
    sums<16, 16, 8, float>();
    factors<8, 8, 4, double, double>();
    sums<8, 8, 4, double>();
}
