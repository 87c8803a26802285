// A tile whose size is given at run time holds the lanes of its parent, and no others.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__managed__ int seen[3][40];
__device__ int describe(cg::thread_group group) { return 100 * group.size() + group.thread_rank(); }

__global__ void split() {
    cg::thread_group eight = cg::tiled_partition(cg::this_thread_block(), 8);
    seen[0][threadIdx.x] = describe(eight);
    seen[1][threadIdx.x] = describe(cg::tiled_partition(eight, 2));
    __syncthreads();
    if (threadIdx.x % 3 == 1) {
        cg::thread_group part = cg::tiled_partition(cg::coalesced_threads(), 4);
        part.sync();
        seen[2][threadIdx.x] = describe(part);
    }
}

int main() {
    split<<<1, 40>>>();
    cudaDeviceSynchronize();
    for (auto &row : seen) {
        for (int each : row) printf("%d ", each);
        puts("");
    }
}
