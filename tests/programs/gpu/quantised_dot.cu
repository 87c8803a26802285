// Dot products of bytes, and the steps of dynamic programming.
#include <cstdio>
#include <cstdint>

__global__ void k(const int8_t *a, const int8_t *b, int *out) {
    int acc = 0;
    for (int i = threadIdx.x; i < 64; i += 32) {
        int w = reinterpret_cast<const int *>(a)[i];
        acc = __dp4a(__vsubss4(w & 0x0f0f0f0f, 0x08080808), reinterpret_cast<const unsigned *>(b)[i], (unsigned)acc);
        acc += __popc(__vcmpeq4(w, 0x05050505)) + __vimax3_s32(w >> 24, acc & 7, 2) +
               __viaddmax_s32_relu(w >> 28, -1, -5) + __vimin_s16x2_relu(w, 0x00030004) % 7;
    }
    out[threadIdx.x] = __reduce_add_sync(~0u, acc);
}

int main() {
    int8_t *m;
    int *o;
    cudaMallocManaged(&m, 512);
    cudaMallocManaged(&o, 128);
    for (int i = 0; i < 512; i++) m[i] = i * 29 % 251 - 120;
    k<<<1, 32>>>(m, m + 256, o);
    cudaDeviceSynchronize();
    printf("%d\n", o[5]);
}
