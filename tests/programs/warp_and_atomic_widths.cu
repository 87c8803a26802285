// Wide and narrow atomics, scoped atomics, segmented 64-bit shuffles, match and reduce.
#include <stdio.h>
struct Totals {
    unsigned up, down;
    long long low;
    unsigned long long bits;
    double sum;
    unsigned short word;
    float swapped;
    int system;
};
__managed__ Totals totals = {0, 100, 0, 0, 0, 7, 1, 0};
__managed__ long long lanes[40][6];
__global__ void kernel() {
    int t = threadIdx.x + threadIdx.y * blockDim.x;
    atomicInc(&totals.up, 6);
    atomicDec(&totals.down, 6);
    atomicMin(&totals.low, -(1ll << t));
    atomicXor(&totals.bits, 3ull << t);
    atomicAdd_block(&totals.sum, 0.25 * t);
    atomicCAS(&totals.word, (unsigned short)7, (unsigned short)65535);
    atomicExch(&totals.swapped, 2.5f);
    atomicAdd_system(&totals.system, 2);
    unsigned mask = t < 32 ? ~0u : 0xffu;
    int same;
    lanes[t][0] = __shfl_sync(mask, (1ll << 40) * t, -1, 8);
    lanes[t][1] = __shfl_up_sync(mask, t + 0.5, 3, 4) * 2;
    lanes[t][2] = __shfl_xor_sync(mask, t, 5, 4);
    lanes[t][3] = __match_any_sync(mask, t % 3 * 0.5f);
    lanes[t][4] = __match_all_sync(mask, t / 16, &same);
    lanes[t][5] = __reduce_min_sync(mask, 5 - t) * 1000 + same * 100 + __syncthreads_count(t % 3);
}
int main() {
    kernel<<<1, dim3(5, 8)>>>();
    cudaDeviceSynchronize();
    printf("%u %u %lld %llx\n", totals.up, totals.down, totals.low, totals.bits);
    printf("%g %d %g %d\n", totals.sum, totals.word, totals.swapped, totals.system);
    for (int t = 0; t < 40; t += 3) {
        for (int i = 0; i < 6; i++) printf("%lld ", lanes[t][i]);
        puts("");
    }
}
