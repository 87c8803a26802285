// One warp waits for one thing, again and again. A launch's cycles over its rounds are a latency.
#include "../ladders/ladder.cuh"
__constant__ int constants[64];

#define CHAIN(name, setup, round) \
    __global__ void name(int *data, int step, int rounds) { \
        __shared__ int s[1024]; \
        int t = threadIdx.x, v = t; \
        s[t] = t; \
        setup; \
        _Pragma("unroll 1") for (int r = 0; r < rounds; r++) { round; } \
        data[t] = v & step & 0x40000000; \
    }
#define EIGHT(s) s; s; s; s; s; s; s; s
CHAIN(loop, , v = v * v + r)
CHAIN(multiply, , EIGHT(v = v * v + r))
CHAIN(shared_load, , EIGHT(v = s[v]))
CHAIN(constant_load, v = step, EIGHT(v = constants[v]))
CHAIN(global_load, , EIGHT(v += data[v] + step))
CHAIN(shuffle, , EIGHT(v = __shfl_xor_sync(~0u, v, 1) + r))
CHAIN(vote, , EIGHT(v += __ballot_sync(~0u, v & 1)))
CHAIN(warp_sum, , EIGHT(v = __reduce_add_sync(~0u, v) + t))
CHAIN(shared_atomic, , EIGHT(v = atomicAdd(&s[t], v)))
CHAIN(global_atomic, , EIGHT(v = atomicAdd(&data[t + 64], v & step)))
CHAIN(barrier, , EIGHT(__syncthreads(); v = v * v + r))
CHAIN(block_fence, , EIGHT(data[t] = 0; __threadfence_block()))
CHAIN(device_fence, , EIGHT(data[t] = 0; __threadfence()))
CHAIN(branch, , if (t & step) { EIGHT(EIGHT(v = v * v + r)); } else { EIGHT(EIGHT(v = v * v + 1)); })
CHAIN(skipped_branch, , v = v * v + r; if (t & step) { EIGHT(EIGHT(v = v * v + r)); })
CHAIN(store_then_load, , EIGHT(data[t + 64] = v & step; v = data[(t ^ 1) + 64] + r))

int main() {
    const int ROUNDS = 256;
    int *far = numbers<int>(1 << 22, 1), *other = numbers<int>(1 << 24, 1), *data = numbers<int>(1 << 18, 1);
    global_load<<<1, 32>>>(far, 1024, ROUNDS);
    global_load<<<1, 32>>>(data, 32, ROUNDS);
    global_load<<<1, 32>>>(data, 0, ROUNDS);
#define RUN(name, threads, step) name<<<1, threads>>>(data, step, ROUNDS);
    RUN(loop, 32, 0) RUN(multiply, 32, 0) RUN(shared_load, 32, 0) RUN(constant_load, 32, 0)
    RUN(shuffle, 32, 0) RUN(vote, 32, 0) RUN(warp_sum, 32, 0) RUN(shared_atomic, 32, 0) RUN(global_atomic, 32, 0)
    RUN(barrier, 32, 0) RUN(barrier, 256, 0) RUN(barrier, 1024, 0) RUN(block_fence, 32, 0) RUN(device_fence, 32, 0)
    RUN(branch, 32, 0) RUN(branch, 32, 1) RUN(skipped_branch, 32, 0) RUN(store_then_load, 32, 0)
    show("done", other, 1);
}
