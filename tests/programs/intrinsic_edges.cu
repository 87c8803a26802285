// Bit, conversion and exact math intrinsics at their edge values.
#include <stdio.h>
#include <math.h>
#include <limits.h>
__global__ void bits(int zero) {
    unsigned x = 0x80f0a001u + zero;
    printf("%d %d %d %d\n", __clz(zero), __clzll(zero), __ffs(zero), __ffsll(1ll << 40));
    printf("%x %llx\n", __brev(x), __brevll(x));
    printf("%x %x\n", __byte_perm(x, 0x11223344, 0x7531 + zero), __byte_perm(x, 0, 0x0123));
    printf("%x %x\n", __funnelshift_l(x, 1, 36 + zero), __funnelshift_rc(x, 1, 36 + zero));
    printf("%d %u %lld\n", __mulhi(x, 77), __umulhi(x, x), __mul64hi(-5ll + zero, LLONG_MAX));
    printf("%d %u %u\n", __mul24(x, 3), __umul24(x, x), __sad(-4 + zero, 9, 1));
    printf("%d %d %u\n", __hadd(INT_MAX, 3 + zero), __rhadd(-3 + zero, 0), __uhadd(x, x));
    printf("%u %lld\n", min(-1 + zero, 2u), llabs(-3ll + zero));
}
__global__ void floats(float one) {
    float h = 2.5f * one;
    printf("%d %d %d %d\n", __float2int_rn(h), __float2int_ru(-h), __float2int_rd(-h), __float2int_rz(-h));
    printf("%u %lld\n", __float2uint_rn(-h), __double2ll_rn(3.5 * one));
    printf("%a %a\n", __int2float_ru(16777217 * (int)one), __double2float_rd(0.1 * one));
    printf("%a %a %a\n", __fadd_ru(one, 1e-20f), __fmul_rz(one / 3, 3), __fdiv_rd(one, 3));
    printf("%g %g %g %ld\n", roundf(h), rintf(h), nearbyintf(-0.5f * one), lroundf(-h));
    printf("%g %g %g\n", fminf(NAN * one, 1), __saturatef(NAN * one), copysignf(h, -0.0f));
    printf("%g %g %g\n", fmodf(-7 * one, h), remainderf(7 * one, 2), fdimf(one, h));
    int exponent;
    float whole, mantissa = frexpf(h, &exponent), part = modff(-h, &whole);
    printf("%g %d %g %g\n", mantissa, exponent, part, whole);
    printf("%a %a %d\n", nextafterf(0, one), ldexpf(one, -140), ilogbf(h));
    printf("%x %x\n", __float_as_uint(-one), __double2hiint(one));
    printf("%g %a\n", __hiloint2double(0x40080000, 0), fmaf(one / 3, 3, -1));
}
int main() {
    bits<<<1, 1>>>(0);
    floats<<<1, 1>>>(1);
    cudaDeviceSynchronize();
}
