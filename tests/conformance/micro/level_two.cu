// Loads, stores and atomics on 8 MB, which stay in L2, from one SM and from all.
#include "../ladders/ladder.cuh"
const int N = 1 << 21;

#define RATE(name, request) \
    __global__ void name(int *data, int *out, int stride, int mask, int rounds) { \
        int i = blockIdx.x * 1024 + threadIdx.x, sum = 0; \
        _Pragma("unroll 8") for (int r = 0; r < rounds; r++) { \
            unsigned n = i + r * 37 * 1024, at = (n * stride + n * stride / N * 8) & mask; \
            request; \
        } \
        out[i] = sum; \
    }
RATE(load, sum += data[at])
RATE(store, data[at] = 0)
RATE(store_16, ((int4 *)data)[at / 4] = make_int4(0, 0, 0, 0))
RATE(add, atomicAdd(&data[at], r))
RATE(add_float, atomicAdd((float *)&data[at], 1.0f))
RATE(add_used, sum += atomicAdd(&data[at], r))

int main() {
    int *data = numbers<int>(N, 1), *out = numbers<int>(264 * 1024, 1);
    for (int blocks : {1, 264}) {
        int rounds = blocks == 1 ? 48 : 16;
        for (int stride : {1, 2, 8, 32, 2048}) load<<<blocks, 1024>>>(data, out, stride, N - 1, rounds);
        for (int stride : {1, 2, 8, 16, 32, 2048}) store<<<blocks, 1024>>>(data, out, stride, N - 1, rounds);
        store_16<<<blocks, 1024>>>(data, out, 4, N - 1, rounds);
        for (int stride : {1, 8, 32}) add<<<blocks, 1024>>>(data, out, stride, N - 1, rounds);
    }
    for (int mask : {0, 7, 31, 63, 127, 255, 1023, 4095, 16383}) add<<<264, 1024>>>(data, out, 1, mask, 4);
    for (int mask : {0, 31, 1023, N - 1}) add_float<<<264, 1024>>>(data, out, 1, mask, 2);
    for (int mask : {0, 31, N - 1}) add_used<<<264, 1024>>>(data, out, 1, mask, 2);
    for (int mask : {31, 1023}) store<<<264, 1024>>>(data, out, 1, mask, 16);
    show("done", out, 1);
}
