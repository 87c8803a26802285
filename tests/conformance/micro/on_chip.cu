// One full SM uses one unit as fast as it can. A launch's cycles over its requests are a rate.
#include "../ladders/ladder.cuh"
__constant__ int constants[4096];

#define RATE(name, request) \
    __global__ void name(int *data, int *out, int stride, int zero) { \
        __shared__ __align__(16) int s[8192]; \
        int t = threadIdx.x, at = t % 32 * stride, sum = t; \
        for (int i = t; i < 8192; i += 1024) s[i] = 0; \
        __syncthreads(); \
        _Pragma("unroll 8") for (int r = 0; r < 256; r++) { request; at += zero; } \
        __syncthreads(); \
        out[t] = sum + s[t]; \
    }
RATE(cached_load, sum += data[at])
RATE(cached_load_16, int4 v = ((int4 *)data)[at]; sum += v.x + v.y + v.z + v.w)
RATE(shared_load, sum += s[at])
RATE(shared_load_8, int2 v = ((int2 *)s)[at]; sum += v.x + v.y)
RATE(shared_load_16, int4 v = ((int4 *)s)[at]; sum += v.x + v.y + v.z + v.w)
RATE(shared_store, s[at + t / 32 * 32] = r)
RATE(constant_load, sum += constants[at])
RATE(shuffle, sum += __shfl_xor_sync(~0u, at, 1))
RATE(shared_count, atomicAdd(&s[at], 1))
RATE(shared_add, atomicAdd(&s[at], t))
RATE(shared_add_used, sum += atomicAdd(&s[at], t))
RATE(shared_max, atomicMax(&s[at], t))
RATE(shared_add_float, atomicAdd((float *)&s[at + t / 32 * 32], 1.0f))
RATE(shared_add_float_all, if (r < 8) atomicAdd((float *)&s[at], 1.0f))

int main() {
    int *data = numbers<int>(1 << 18, 1), *out = numbers<int>(1024, 1);
#define RUN(name, ...) for (int stride : {__VA_ARGS__}) name<<<1, 1024>>>(data, out, stride, 0);
    RUN(cached_load, 0, 1, 2, 4, 8, 16, 32, 33, 64, 65, 257, 1024, 1025)
    RUN(cached_load_16, 0, 1, 2, 8)
    RUN(shared_load, 1, 2) RUN(shared_load_8, 0, 1) RUN(shared_load_16, 0, 1) RUN(shared_store, 1)
    RUN(constant_load, 0, 1, 16) RUN(shuffle, 1)
    RUN(shared_count, 0, 1, 32) RUN(shared_add, 0, 1, 32) RUN(shared_add_used, 0, 1) RUN(shared_max, 0, 1)
    RUN(shared_add_float, 0, 1) RUN(shared_add_float_all, 0, 1)
    show("done", out, 1);
}
