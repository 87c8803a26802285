// Asynchronous copies that are waited for through a barrier, and through pipelines of each kind.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
const int T = 64, TILES = 5;
__managed__ __align__(16) int in[T * TILES];
__managed__ int out[5][T];

__global__ void by_barrier(int *out) {
    __shared__ alignas(16) int tile[T];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (block.thread_rank() == 0) init(&barrier, block.size());
    block.sync();
    for (int i = 0; i < TILES; i++) {
        cuda::memcpy_async(block, tile, in + i * T, cuda::aligned_size_t<16>(sizeof tile), barrier);
        barrier.arrive_and_wait();
        out[threadIdx.x] += tile[T - 1 - threadIdx.x] * (i + 1);
        block.sync();
    }
}
__global__ void by_own_pipeline(int *out) {
    __shared__ int tile[3][T];
    cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
    for (int used = 0, fetched = 0; used < TILES; used++) {
        for (; fetched < TILES && fetched < used + 3; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tile[fetched % 3][threadIdx.x], &in[fetched * T + threadIdx.x], sizeof(int), pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        __syncthreads();
        out[threadIdx.x] += tile[used % 3][T - 1 - threadIdx.x] * (used + 1);
        __syncthreads();
        pipe.consumer_release();
    }
}
__global__ void by_block_pipeline(int *out) {
    extern __shared__ int tiles[];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < TILES; used++) {
        for (; fetched < TILES && fetched < used + 2; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tiles + fetched % 2 * T, in + fetched * T, T * sizeof(int), pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        out[threadIdx.x] += tiles[used % 2 * T + T - 1 - threadIdx.x] * (used + 1);
        pipe.consumer_release();
    }
}
__global__ void by_roles(int *out) {
    __shared__ int tile[2][T];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    bool produces = threadIdx.x < T;
    auto pipe = cuda::make_pipeline(block, &state, produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    int t = threadIdx.x % T;
    for (int i = 0; i < TILES; i++) {
        if (produces) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tile[i % 2][t], &in[i * T + t], sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            out[t] += tile[i % 2][T - 1 - t] * (i + 1);
            pipe.consumer_release();
        }
    }
}
__global__ void by_tiles(int *out) {
    __shared__ int tile[2][T];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, tile[0], size_t(T), in, size_t(T * TILES));
    for (int i = 0; i < TILES; i++) {
        if (i + 1 < TILES) {
            cg::memcpy_async(block, tile[(i + 1) % 2], in + (i + 1) * T, sizeof tile[0]);
            cg::wait_prior<1>(block);
        } else {
            cg::wait(block);
        }
        out[threadIdx.x] += tile[i % 2][T - 1 - threadIdx.x] * (i + 1);
        block.sync();
    }
}

int main() {
    for (int i = 0; i < T * TILES; i++) in[i] = i * i % 101;
    by_barrier<<<1, T>>>(out[0]);
    by_own_pipeline<<<1, T>>>(out[1]);
    by_block_pipeline<<<1, T, 2 * T * sizeof(int)>>>(out[2]);
    by_roles<<<1, 2 * T>>>(out[3]);
    by_tiles<<<1, T>>>(out[4]);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (auto &row : out) printf("%d %d %d\n", row[0], row[31], row[63]);
}
