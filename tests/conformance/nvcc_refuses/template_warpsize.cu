#include <cstdio>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void k() {
    auto t = cg::tiled_partition<warpSize>(cg::this_thread_block()); // here
    if (!threadIdx.x) printf("%d\n", (int)t.size());
}
int main() {
    k<<<1, 32>>>();
    cudaDeviceSynchronize();
}
