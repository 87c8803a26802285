// A block's pipeline of two stages, and the barrier's C functions.
#include <cooperative_groups/memcpy_async.h>
#include <cuda/pipeline>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>
#include <cstdio>

__global__ void with_staging(int *global_out, int const *global_in, size_t batch_sz) {
    auto grid = cooperative_groups::this_grid();
    auto block = cooperative_groups::this_thread_block();
    constexpr size_t stages_count = 2;
    extern __shared__ int shared[];
    size_t shared_offset[stages_count] = {0, block.size()};
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope::thread_scope_block, stages_count> shared_state;
    auto pipeline = cuda::make_pipeline(block, &shared_state);
    auto block_batch = [&](size_t batch) -> int { return block.group_index().x * block.size() + grid.size() * batch; };
    for (size_t compute = 0, fetch = 0; compute < batch_sz; ++compute) {
        for (; fetch < batch_sz && fetch < compute + stages_count; ++fetch) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, shared + shared_offset[fetch % stages_count], global_in + block_batch(fetch),
                               sizeof(int) * block.size(), pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        const int *s = shared + shared_offset[compute % stages_count];
        global_out[block_batch(compute) + threadIdx.x] = s[threadIdx.x] + s[(threadIdx.x + 33) % blockDim.x];
        pipeline.consumer_release();
    }
}

__global__ void primitives(int *out, const int *in) {
    __shared__ __mbarrier_t bar;
    __shared__ int tile[64];
    if (threadIdx.x == 0) __mbarrier_init(&bar, blockDim.x);
    __syncthreads();
    __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, sizeof(int));
    __pipeline_arrive_on(&bar);
    __mbarrier_token_t token = __mbarrier_arrive(&bar);
    while (!__mbarrier_test_wait(&bar, token)) {
    }
    out[threadIdx.x] += tile[63 - threadIdx.x];
}

int main() {
    int *m;
    cudaMallocManaged(&m, 8 * 640);
    for (int i = 0; i < 640; i++) m[i] = i * i % 101;
    with_staging<<<2, 64, 512>>>(m + 640, m, 5);
    primitives<<<1, 64>>>(m + 640, m);
    cudaDeviceSynchronize();
    for (int i = 0; i < 640; i += 41) printf("%d ", m[640 + i]);
    puts("");
}
