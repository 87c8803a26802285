// One warp fills two buffers in turn, and another empties them.
#include <cuda/barrier>
#include <cuda/std/utility>
#include <cooperative_groups.h>
#include <cstdio>
using barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void producer(barrier ready[], barrier filled[], float *buffer, float *in, int N, int len) {
    for (int i = 0; i < N / len; ++i) {
        ready[i % 2].arrive_and_wait();
        buffer[i % 2 * len + threadIdx.x] = in[i * len + threadIdx.x] * 2;
        barrier::arrival_token token = filled[i % 2].arrive();
    }
}

__device__ void consumer(barrier ready[], barrier filled[], float *buffer, float *out, int N, int len) {
    (void)ready[0].arrive();
    (void)ready[1].arrive();
    for (int i = 0; i < N / len; ++i) {
        auto t = filled[i % 2].arrive();
        filled[i % 2].wait(cuda::std::move(t));
        out[i * len + threadIdx.x - 32] = buffer[i % 2 * len + 63 - threadIdx.x];
        [[maybe_unused]] auto u = ready[i % 2].arrive();
    }
}

__global__ void pattern(int N, int len, float *in, float *out) {
    extern __shared__ float buffer[];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ barrier bar[4];
    auto block = cooperative_groups::this_thread_block();
    if (block.thread_rank() < 4) init(bar + block.thread_rank(), block.size());
    block.sync();
    if (block.thread_rank() < warpSize)
        producer(bar, bar + 2, buffer, in, N, len);
    else
        consumer(bar, bar + 2, buffer, out, N, len);
}

int main() {
    float *m;
    cudaMallocManaged(&m, 2048);
    for (int i = 0; i < 256; i++) m[i] = i;
    pattern<<<1, 64, 256>>>(256, 32, m, m + 256);
    cudaDeviceSynchronize();
    for (int i = 0; i < 256; i += 23) printf("%g ", m[256 + i]);
    puts("");
}
