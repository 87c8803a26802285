#include <cooperative_groups.h>
#include <stdio.h>
namespace cg = cooperative_groups;

__managed__ int arrived, fewest = 1000000;

__global__ void meet() {
    cg::grid_group grid = cg::this_grid();
    if (threadIdx.x == 0)
        atomicAdd(&arrived, 1);
    grid.sync();
    if (threadIdx.x == 0)
        atomicMin(&fewest, arrived);
}

int main() {
    const int blocks = 16;
    cudaError_t error = cudaLaunchCooperativeKernel(
        (void *)meet, blocks, 64, NULL, 0, 0);
    cudaDeviceSynchronize();
    if (error == cudaSuccess)
        printf("every block saw %d arrivals\n", fewest);
    else
        printf("%s\n", cudaGetErrorName(error));
}
