// PTX as tutorials write it: special registers, bit tricks, predicates, memory, and a tensor core by hand.
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>
__managed__ unsigned out[32][20];
__managed__ __align__(16) half tiles[16 * 16 + 8 * 16];
__managed__ __align__(16) float numbers[128], product[32][4];

__global__ void scalars() {
    unsigned *mine = out[threadIdx.x], x = 0x9e3779b9u * (threadIdx.x + 1), low, high;
    asm("mov.u32 %0, %%lanemask_ge;" : "=r"(mine[0]));
    asm("mov.u32 %0, %ntid.x;" : "=r"(mine[1]));
    asm("bfe.u32 %0, %1, 4, %2;" : "=r"(mine[2]) : "r"(x), "n"(7));
    asm("bfi.b32 %0, %1, %2, 8, 12;" : "=r"(mine[3]) : "r"(x), "r"(~0u));
    asm("mul.lo.s32 %0, %1, %1;\n\t"
        "mad.hi.u32 %0, %0, %1, 3;" : "=&r"(mine[4]) : "r"(x));
    asm("{\n .reg .pred p;\n .reg .u32 t;\n setp.lt.s32 p, %1, 0;\n shr.s32 t, %1, 3;\n selp.b32 %0, t, 0x10, p;\n @!p add.u32 %0, %0, 1;\n}" : "=r"(mine[5]) : "r"(x));
    asm("lop3.b32 %0, %1, %2, %3, 0xE8;" : "=r"(mine[6]) : "r"(x), "r"(x >> 3), "r"(x << 5));
    asm("prmt.b32 %0, %1, %2, 0x5140;" : "=r"(mine[7]) : "r"(x), "r"(~x));
    unsigned long long wide;
    asm("mul.wide.u32 %0, %1, %1;" : "=l"(wide) : "r"(x));
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(wide));
    mine[8] = low ^ high;
    float f = threadIdx.x * 0.75f;
    asm("fma.rn.f32 %0, %0, %1, 0f3F800000;" : "+f"(f) : "f"(2.5f));
    asm("cvt.rni.s32.f32 %0, %1;" : "=r"(mine[9]) : "f"(f));
    asm("mov.b32 %0, %1;" : "=r"(mine[10]) : "f"(f));
    asm volatile("shfl.sync.down.b32 %0, %1, 2, 31, 0xffffffff;" : "=r"(mine[11]) : "r"(x));
    asm("popc.b32 %0, %1;" : "=r"(mine[12]) : "r"(x));
    float4 four;
    asm volatile("ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w) : "l"(numbers + 4 * threadIdx.x));
    asm volatile("st.global.cs.u32 [%0 + 4], %1;" ::"l"(mine + 12), "r"((unsigned)(four.x + four.w)) : "memory");
    asm volatile("membar.gl;");
    mine[14] = __vsub4(x, 0x7f018033) ^ __vaddus4(x, 0x7f018033) ^ __vmaxs4(x, 5) ^ __vavgu4(x, ~0u);
    mine[15] = __vabsdiffu4(x, 0x12345678) + __vsadu4(x, 0x12345678) + __vcmpgtu4(x, 0x80808080) + __vsetlts2(x, 0);
    mine[16] = __vadd2(x, x) ^ __vsubss2(x, 0x70009000) ^ __vabs4(x) ^ __vneg2(x) ^ __vhaddu2(x, 77) ^ __vavgs4(x, 0x01ff0380);
    mine[17] = __dp4a((int)x, (int)~x, -5) + __dp2a_lo((int)x, 0x01fe03fc, 1) + __dp2a_hi(x, 0x01fe03fcu, 1u);
    mine[18] = __dp4a(make_char4(1, -2, 3, -4), make_char4(threadIdx.x, 6, 7, 8), 0);
}

__global__ void by_hand() {
    __shared__ __align__(16) half staged[16 * 16 + 8 * 16];
    int lane = threadIdx.x;
    for (int i = lane * 8; i < 384; i += 256) {
        uint32_t to = __cvta_generic_to_shared(staged + i);
        asm volatile("cp.async.cg.shared.global [%0], [%1], %2;\n" ::"r"(to), "l"(tiles + i), "n"(16));
    }
    asm volatile("cp.async.commit_group;\n" ::);
    asm volatile("cp.async.wait_group %0;\n" ::"n"(0));
    __syncwarp();
    uint32_t a[4], b[2], left = __cvta_generic_to_shared(&staged[lane % 16 * 16 + lane / 16 * 8]), right = __cvta_generic_to_shared(&staged[256 + lane % 16 * 8]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(left));
    asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];" : "=r"(b[0]), "=r"(b[1]) : "r"(right));
    float c[4] = {1, 2, 3, 4};
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    for (int i = 0; i < 4; i++) product[lane][i] = c[i];
}

int main() {
    for (int i = 0; i < 128; i++) numbers[i] = i * 1.5f;
    for (int i = 0; i < 384; i++) tiles[i] = i * i % 13 - 6;
    scalars<<<1, 32>>>();
    by_hand<<<1, 32>>>();
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (int lane : {0, 1, 13, 31}) {
        for (int i = 0; i < 19; i++) printf("%x ", out[lane][i]);
        printf("\n%g %g %g %g\n", product[lane][0], product[lane][1], product[lane][2], product[lane][3]);
    }
}
