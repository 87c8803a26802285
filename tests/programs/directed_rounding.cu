// Every directed rounding, over pairs of ordinary, tiny, huge and infinite operands.
#include <stdio.h>
#include <math.h>
#include <float.h>
__managed__ float values[] = {1, -3, 0.1f, -0.7f, 1e-20f, -1e-40f, 16777216, FLT_MAX, -FLT_MAX, INFINITY, 0};
__device__ void mix(unsigned &digest, float x) { digest = digest * 31 + (x != x ? 1 : __float_as_uint(x)); }
#define EACH(name, call) { \
    unsigned digest = 0; \
    for (int i = 0; i < count; i++) \
        for (int j = 0; j < count; j++) { float x = values[i], y = values[j]; mix(digest, call); } \
    printf("%s %08x\n", name, digest); }
#define ALL(r) \
    EACH("add " #r, __fadd_##r(x, y)) EACH("sub " #r, __fsub_##r(x, y)) EACH("mul " #r, __fmul_##r(x, y)) \
    EACH("div " #r, __fdiv_##r(x, y)) EACH("rcp " #r, __frcp_##r(x)) EACH("sqrt " #r, __fsqrt_##r(x)) \
    EACH("fma " #r, __fmaf_##r(x, y, values[(i + j) % count])) \
    EACH("double " #r, __double2float_##r((double)x * y)) \
    EACH("int " #r, __int2float_##r((i - 5) * 123456789 + j)) EACH("uint " #r, __uint2float_##r(i * 390451571u + j))
__global__ void kernel(int count) {
    ALL(rz) ALL(rd) ALL(ru)
    EACH("next", nextafterf(x, y))
    EACH("logb", logbf(x))
}
int main() {
    kernel<<<1, 1>>>(sizeof values / sizeof *values);
    cudaDeviceSynchronize();
}
