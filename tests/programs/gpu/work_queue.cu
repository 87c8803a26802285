// A lock, a list without one, and atomic pointers and floats.
#include <cuda/atomic>
#include <cuda/std/atomic>
#include <cstdio>
#include <new>

struct Node {
    int value;
    Node *next;
};

struct Mutex {
    cuda::atomic<bool, cuda::thread_scope_device> held{false};

    __device__ void lock() {
        while (held.exchange(true, cuda::std::memory_order_acquire)) __nanosleep(20);
    }

    __device__ void unlock() { held.store(false, cuda::std::memory_order_release); }
};

struct Shared {
    Mutex m;
    long total = 0;
    cuda::std::atomic<Node *> head{nullptr};
    cuda::atomic<float> sum{0};
    cuda::atomic<int *> cursor;
};

__device__ cuda::std::atomic_flag once;
__device__ cuda::atomic<unsigned, cuda::thread_scope_device> winners(0);

__global__ void k(Shared *s, Node *pool, int *slots) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ cuda::atomic<int, cuda::thread_scope_block> local;
    if (threadIdx.x == 0) local = 0;
    __syncthreads();
    local++;
    __syncthreads();
    if (threadIdx.x == 0) {
        s->m.lock();
        s->total += local;
        s->m.unlock();
    }
    Node *n = pool + i;
    n->value = i;
    n->next = s->head.load(cuda::memory_order_relaxed);
    while (!s->head.compare_exchange_weak(n->next, n, cuda::memory_order_release, cuda::memory_order_relaxed));
    s->sum += 0.5f;
    *s->cursor.fetch_add(1) = 2;
    if (!once.test_and_set()) winners.fetch_add(1);
}

__global__ void show() { printf("%u\n", winners.load()); }

int main() {
    Shared *s;
    Node *pool;
    int *slots;
    cudaMallocManaged(&s, sizeof *s);
    new (s) Shared;
    cudaMallocManaged(&pool, 128 * sizeof(Node));
    cudaMallocManaged(&slots, 512);
    s->cursor = slots;
    k<<<4, 32>>>(s, pool, slots);
    show<<<1, 1>>>();
    cudaDeviceSynchronize();
    int sum = 0;
    for (Node *n = s->head; n; n = n->next) sum += n->value;
    printf("%ld %d %g %d\n", s->total, sum, s->sum.load(), int(s->cursor.load() - slots));
}
