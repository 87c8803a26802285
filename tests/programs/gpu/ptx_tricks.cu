// PTX with a carry, a shuffle's predicate, pairs of halves and saturation.
#include <cstdio>
#include <cstdint>
#include <cuda_fp16.h>

__device__ uint64_t add64(uint64_t a, uint64_t b) {
    uint32_t lo, hi;
    asm("add.cc.u32 %0, %2, %4;\n\taddc.u32 %1, %3, %5;"
        : "=r"(lo), "=r"(hi)
        : "r"((uint32_t)a), "r"((uint32_t)(a >> 32)), "r"((uint32_t)b), "r"((uint32_t)(b >> 32)));
    return (uint64_t)hi << 32 | lo;
}

__device__ unsigned sad4(unsigned a, unsigned b, unsigned c = 0) {
    unsigned r;
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
    return r;
}

__device__ float scan_step(float x, int offset) {
    float r;
    asm volatile(
        "{.reg .f32 r0; .reg .pred p; shfl.sync.up.b32 r0|p, %1, %2, 0, 0xffffffff; @p add.f32 r0, r0, %1; mov.f32 %0, r0;}"
        : "=f"(r)
        : "f"(x), "r"(offset));
    return r;
}

__device__ unsigned twice(unsigned a) {
    unsigned r;
    asm("add.f16x2 %0, %1, %1;" : "=r"(r) : "r"(a));
    return r;
}

__global__ void k(unsigned *out) {
    float x = threadIdx.x;
    for (int o = 1; o < 32; o *= 2) x = scan_step(x, o);
    asm volatile("" ::: "memory");
    asm volatile("bar.sync 0;");
    unsigned size;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    float sat;
    asm("cvt.sat.f32.f32 %0, %1;" : "=f"(sat) : "f"(x / 10));
    out[threadIdx.x] =
        add64(0xfffffff0ull, threadIdx.x) >> 32 | sad4(0x01020304 * threadIdx.x, 0x10101010) << 1 | (unsigned)x << 12;
    out[32 + threadIdx.x] = twice(0x3c004000 + threadIdx.x) + size + int(sat * 100);
}

int main() {
    unsigned *o;
    cudaMallocManaged(&o, 256);
    k<<<1, 32, 48>>>(o);
    cudaDeviceSynchronize();
    for (int i = 0; i < 64; i += 3) printf("%x ", o[i]);
    puts("");
}
