// Declarators: pointers to arrays, functions returning function pointers, tables and kernel pointers.
#include <stdio.h>
#include <stdlib.h>
typedef int (*Binary)(int, int);
using Row = int[4];
__device__ int add(int a, int b) { return a + b; }
__device__ int mul(int a, int b) { return a * b; }
__device__ Binary table[] = {add, &mul};
__device__ Binary chosen = mul;
__device__ int (*pick(int i))(int, int) { return table[i & 1]; }
__device__ int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
__device__ int *middle = &grid[1][1];
__device__ Row &row(int i) { return grid[i]; }
__device__ int next() {
    static int calls = 5;
    return calls++;
}
__global__ void fill(int (*out)[4], Binary op) {
    int t = threadIdx.x;
    out[0][t] = (**pick(t))(t, 5) + op(t, 100);
    out[1][t] = t[row(2)] + middle[-1] + (int)(&grid[2] - grid);
}
__global__ void count() {
    next();
    printf("%d\n", next());
}
int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
int main() {
    int (*out)[4];
    cudaMallocManaged((void **)&out, 2 * sizeof(Row));
    Binary op;
    cudaMemcpyFromSymbol(&op, chosen, sizeof op);
    fill<<<1, 4>>>(out, op);
    void (*kernel)() = count;
    kernel<<<1, 1>>>();
    cudaDeviceSynchronize();
    qsort(out[0], 4, sizeof(int), descending);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++) printf("%d ", out[i][j]);
    puts("");
}
