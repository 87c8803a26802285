// Each function of half and bfloat16 over awkward numbers, as a sum of the bits of its results.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

const int FUNCTIONS = 44;
__managed__ unsigned sums[FUNCTIONS];
__device__ unsigned bits(half x) { return __hisnan(x) ? 1 : __half_as_ushort(x); }
__device__ unsigned bits(__nv_bfloat16 x) { return __hisnan(x) ? 1 : __bfloat16_as_ushort(x); }
__device__ unsigned bits(half2 x) { return bits(x.x) + 3 * bits(x.y); }
__device__ unsigned bits(__nv_bfloat162 x) { return bits(x.x) + 3 * bits(x.y); }
__device__ unsigned bits(int x) { return x; }
#define NOTE(value) atomicAdd(&sums[next++], bits(value) * (2 * threadIdx.x + 1))

__device__ float number(unsigned seed) {
    seed = seed * 2654435761u ^ seed >> 3;
    return ldexpf((int)(seed >> 12) - (1 << 19), (int)(seed % 13) - 26);
}

template <typename T, typename Pair> __global__ void arithmetic() {
    int next = 0, t = threadIdx.x;
    T a = number(t + 1), b = number(t + 1000), c = number(t + 2000), d = number(t + 3000), e = number(t + 4000);
    NOTE(a + b); NOTE(a - b); NOTE(a * b); NOTE(a / b); NOTE(-a);
    NOTE(c * d + e); NOTE(__hadd(__hmul(a, d), b)); NOTE(__hadd(__hmul_rn(b, d), a)); NOTE(__hfma(a, b, c));
    NOTE(__hfma_relu(a, b, c)); NOTE(__hadd_sat(a, b)); NOTE(__habs(a)); NOTE(__hmax(a, b)); NOTE(__hmin(a, b));
    NOTE(a < b); NOTE(__hge(a, b)); NOTE(hsqrt(__habs(a))); NOTE(hexp(a)); NOTE(hlog(__habs(a))); NOTE(hrcp(a));
    NOTE(hfloor(a)); NOTE(hrint(a)); NOTE((int)a); NOTE(T(t * 37));
    Pair p(a, b), q(c, d), r(e, a), sum(d, b);
    NOTE(p + q); NOTE(p * r + q); NOTE(__hsub2(p, q)); NOTE(__hfma2(p, q, r)); NOTE(__h2div(p, q)); NOTE(-p);
    NOTE(__hmax2(p, q)); NOTE(__hgt2(p, q)); NOTE(__hblt2(p, q)); NOTE(__lowhigh2highlow(p));
    sum += q * r;
    NOTE(sum); NOTE(__shfl_down_sync(~0u, p, 1));
}

__global__ void roundings() {
    int next = 0;
    float x = number(threadIdx.x + 1) * (threadIdx.x % 3 ? 1e-4f : 2000.0f);
    NOTE(__float2half_rz(x)); NOTE(__float2half_rd(x)); NOTE(__float2half_ru(x)); NOTE(__float2half(x));
    NOTE(__float2bfloat16_rz(x)); NOTE(__float2bfloat16_rd(x)); NOTE(__float2bfloat16_ru(x));
    NOTE(__half2int_rn(__float2half(x / 50))); NOTE(__int2half_rz(threadIdx.x * 601)); NOTE(__double2half(x / 3.0));
    NOTE(__half2short_rd(__float2half(x))); NOTE(__floats2half2_rn(x, -x));
}

void show(const char *name, int count) {
    cudaDeviceSynchronize();
    printf("%s", name);
    for (int i = 0; i < count; i++) printf("%s%08x", i % 6 ? " " : "\n", sums[i]), sums[i] = 0;
    printf("\n");
}

int main() {
    arithmetic<half, half2><<<1, 64>>>();
    show("half", 36);
    arithmetic<__nv_bfloat16, __nv_bfloat162><<<1, 64>>>();
    show("bfloat16", 36);
    roundings<<<1, 64>>>();
    show("roundings", 12);
    half x = 0.1f, y = 3;
    x *= y;
    x++;
    __half_raw raw = x;
    printf("%g %x %d %g %g\n", (float)x, raw.x, x < y, __half2float(CUDART_MAX_NORMAL_FP16), __half22float2(make_half2(x, y)).y);
}
