// One tile of a product in PTX, with both ways to an address in shared memory.
#include <cuda_fp16.h>
#include <stdint.h>
#include <stdio.h>
#define CP_ASYNC_CG(dst, src, Bytes)                                                                                   \
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], %2;\n" ::"r"(dst), "l"(src), "n"(Bytes))
#define LDMATRIX_X4(R0, R1, R2, R3, addr)                                                                              \
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];\n"                                  \
                 : "=r"(R0), "=r"(R1), "=r"(R2), "=r"(R3)                                                              \
                 : "r"(addr))
#define LDMATRIX_X2(R0, R1, addr)                                                                                      \
    asm volatile("ldmatrix.sync.aligned.x2.m8n8.shared.b16 {%0, %1}, [%2];\n" : "=r"(R0), "=r"(R1) : "r"(addr))

__device__ __forceinline__ uint32_t smem_u32(const void *p) {
    uint32_t a;
    asm("{.reg .u64 u64addr;\n cvta.to.shared.u64 u64addr, %1;\n cvt.u32.u64 %0, u64addr;}\n" : "=r"(a) : "l"(p));
    return a;
}

__global__ void k(const half *A, const half *B, half *C) {
    __shared__ __align__(16) half As[16][16], Bs[8][16];
    const size_t lane = threadIdx.x % 32;
    CP_ASYNC_CG(smem_u32(&As[lane / 2][lane % 2 * 8]), A + lane * 8, 16);
    if (lane < 16) CP_ASYNC_CG((uint32_t)__cvta_generic_to_shared(&Bs[lane / 2][lane % 2 * 8]), B + lane * 8, 16);
    asm volatile("cp.async.commit_group;\n" ::);
    asm volatile("cp.async.wait_group %0;\n" ::"n"(0));
    __syncthreads();
    uint32_t RA[4], RB[2], RC[2] = {0, 0};
    LDMATRIX_X4(RA[0], RA[1], RA[2], RA[3], smem_u32(&As[lane % 16][(lane / 16) * 8]));
    LDMATRIX_X2(RB[0], RB[1], smem_u32(&Bs[lane % 8][((lane / 8) % 2) * 8]));
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%8, %9};\n"
                 : "=r"(RC[0]), "=r"(RC[1])
                 : "r"(RA[0]), "r"(RA[1]), "r"(RA[2]), "r"(RA[3]), "r"(RB[0]), "r"(RB[1]), "r"(RC[0]), "r"(RC[1]));
    *((uint32_t *)(&C[lane / 4 * 8]) + lane % 4) = RC[0];
    *((uint32_t *)(&C[(lane / 4 + 8) * 8]) + lane % 4) = RC[1];
}

int main() {
    half *m;
    cudaMallocManaged(&m, 1024);
    for (int i = 0; i < 384; i++) m[i] = __float2half(i % 11 - 4.5f);
    k<<<1, 32>>>(m, m + 256, m + 384);
    cudaDeviceSynchronize();
    for (int i = 0; i < 128; i += 9) printf("%g ", __half2float(m[384 + i]));
    puts("");
}
