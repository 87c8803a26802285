// cuda::atomic as a counter, a lock and a flag; cuda::barrier with its arrival apart from its wait.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/atomic>
#include <new>
namespace cg = cooperative_groups;

struct Shared {
    cuda::atomic<int, cuda::thread_scope_device> lock, highest;
    cuda::std::atomic<unsigned long long> total;
    cuda::atomic<float> weight;
    cuda::atomic<bool, cuda::thread_scope_device> ready;
    int guarded, message, received;
};

__global__ void count(Shared *s) {
    s->total += threadIdx.x;
    s->weight.fetch_add(0.25f, cuda::memory_order_relaxed);
    s->highest.fetch_max(threadIdx.x * blockIdx.x, cuda::std::memory_order_relaxed);
    if (threadIdx.x % 32) return;
    for (int expected = 0; !s->lock.compare_exchange_weak(expected, 1, cuda::memory_order_acquire);) expected = 0;
    s->guarded += 3;
    s->lock.store(0, cuda::memory_order_release);
}
__global__ void hand_over(Shared *s) {
    if (blockIdx.x == 0) {
        s->message = 42;
        s->ready.store(true, cuda::memory_order_release);
        s->ready.notify_all();
    } else {
        s->ready.wait(false, cuda::memory_order_acquire);
        s->received = s->message + s->ready.load();
    }
}
__global__ void rotate(int *out) {
    using Barrier = cuda::barrier<cuda::thread_scope_block>;
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ Barrier barrier;
    __shared__ int ring[96];
    auto block = cg::this_thread_block();
    if (block.thread_rank() == 0) init(&barrier, block.size());
    block.sync();
    int value = threadIdx.x;
    for (int round = 0; round < 4; round++) {
        ring[threadIdx.x] = value;
        Barrier::arrival_token token = barrier.arrive();
        value *= 2;
        barrier.wait(std::move(token));
        value += ring[(threadIdx.x + 33) % 96];
        barrier.arrive_and_wait();
    }
    cuda::atomic_ref<int, cuda::thread_scope_device> sum(*out);
    sum += value;
}

int main() {
    Shared *s;
    cudaMallocManaged(&s, sizeof *s);
    new (s) Shared{};
    s->total = 5;
    count<<<4, 64>>>(s);
    hand_over<<<2, 1>>>(s);
    rotate<<<2, 96>>>(&s->message);
    cudaDeviceSynchronize();
    printf("%llu %g %d %d %d %d\n", s->total.load(), s->weight.load(), (int)s->highest, s->guarded, s->received, s->message);
    printf("%d ", s->highest.exchange(7));
    printf("%d\n", ++s->highest);
}
