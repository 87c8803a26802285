// Tiles and coalesced groups, with their ranks, shuffles, votes, reductions and scans.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>

namespace cg = cooperative_groups;

constexpr int THREADS = 64, ROWS = 16;
__managed__ int out[ROWS][THREADS];

__device__ int sum_through(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int half = group.size() / 2; half > 0; half /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < half) value += scratch[rank + half];
        group.sync();
    }
    return value;
}

template <unsigned Size> __device__ int tile_sum(const cg::thread_block_tile<Size> &tile, int value) {
    for (int delta = Size / 2; delta > 0; delta /= 2) value += tile.shfl_down(value, delta);
    return tile.shfl(value, 0);
}

__global__ void collectives() {
    __shared__ int scratch[THREADS];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> eight = cg::tiled_partition<8>(warp);
    int t = block.thread_rank();
    out[0][t] = eight.meta_group_rank() * 10 + eight.meta_group_size();
    out[1][t] = tile_sum(eight, t);
    out[2][t] = eight.ballot(t % 3 == 0) + eight.any(t == 9) * 1000;
    out[3][t] = cg::reduce(warp, t * 7 % 13, cg::greater<int>());
    out[4][t] = cg::inclusive_scan(eight, t) * 1000 + cg::exclusive_scan(warp, 2);
    out[5][t] = sum_through(block, scratch, t);
    cg::thread_group sixteen = cg::tiled_partition(block, 16);
    out[6][t] = sum_through(sixteen, scratch + t / 16 * 16, t);
    out[7][t] = warp.shfl_xor(make_int2(t, -t), 1).y + eight.shfl_up(t * 0.5, 2);
    cg::coalesced_group odd = cg::binary_partition(warp, t % 2 == 1);
    out[8][t] = odd.size() * 100 + odd.thread_rank();
    out[9][t] = cg::reduce(odd, t, cg::plus<int>());
    cg::coalesced_group same = cg::labeled_partition(warp, t % 3);
    out[10][t] = same.shfl(t, 1) * 100 + same.shfl_down(t, 2);
    out[11][t] = same.ballot(t % 2);
    out[12][t] = cg::inclusive_scan(same, 1);
    out[13][t] = cg::reduce(eight, t, [](int a, int b) { return a | b; });
    out[14][t] = cg::this_grid().thread_rank() + block.group_dim().y + block.thread_index().y;
    out[15][t] = eight.match_any(t / 3);
}

int main() {
    collectives<<<1, dim3(16, 4)>>>();
    cudaDeviceSynchronize();
    for (auto &row : out) {
        for (int value : row) printf("%d ", value);
        printf("\n");
    }
}
