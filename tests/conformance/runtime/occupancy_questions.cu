// expect h100: clean
#include <cstdio>
__global__ void __launch_bounds__(96) narrow(int *p) { *p = 1; }
__global__ void __launch_bounds__(512, 2) wide(int *p) { extern __shared__ int s[]; s[threadIdx.x] = 1; __syncthreads(); *p = s[0]; }
int main() {
    int grid, block, n;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, narrow);
    printf("%d %d\n", grid, block);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, wide, 40000);
    printf("%d %d\n", grid, block);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, wide, 0, 200);
    printf("%d %d\n", grid, block);
    for (int threads : {96, 128}) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, narrow, threads, 0);
        printf("%d: %d\n", threads, n);
    }
    cudaFuncSetAttribute(wide, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, wide, 256, 100000);
    printf("%d\n", n);
}
