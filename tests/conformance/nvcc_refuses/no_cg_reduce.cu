#include <cstdio>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void k() {
    auto t = cg::tiled_partition<32>(cg::this_thread_block());
    int s = cg::reduce(t, 1, cg::plus<int>()); // here
    if (!threadIdx.x) printf("%d\n", s);
}
int main() {
    k<<<1, 32>>>();
    cudaDeviceSynchronize();
}
