// One operation in a dependent chain: on one warp for its latency, and on a full SM for its rate.
#include "../ladders/ladder.cuh"

#define CHAIN(name, T, operation) \
    __global__ void name(T *out, T a, T zero, T start) { \
        T v = start + threadIdx.x * zero; \
        _Pragma("unroll 4") for (int r = 0; r < 256; r++) v = (T)(operation) * zero + start; \
        out[threadIdx.x] = v; \
    }
#define OPERATIONS(EACH) \
    EACH(f_none, float, v) \
    EACH(f_sin, float, sinf(v)) \
    EACH(f_cos, float, cosf(v)) \
    EACH(f_tan, float, tanf(v)) \
    EACH(f_asin, float, asinf(v)) \
    EACH(f_acos, float, acosf(v)) \
    EACH(f_atan, float, atanf(v)) \
    EACH(f_sinh, float, sinhf(v)) \
    EACH(f_cosh, float, coshf(v)) \
    EACH(f_tanh, float, tanhf(v)) \
    EACH(f_asinh, float, asinhf(v)) \
    EACH(f_acosh, float, acoshf(v + 1)) \
    EACH(f_atanh, float, atanhf(v)) \
    EACH(f_exp, float, expf(v)) \
    EACH(f_exp2, float, exp2f(v)) \
    EACH(f_exp10, float, exp10f(v)) \
    EACH(f_expm1, float, expm1f(v)) \
    EACH(f_log, float, logf(v)) \
    EACH(f_log2, float, log2f(v)) \
    EACH(f_log10, float, log10f(v)) \
    EACH(f_log1p, float, log1pf(v)) \
    EACH(f_cbrt, float, cbrtf(v)) \
    EACH(f_erf, float, erff(v)) \
    EACH(f_erfc, float, erfcf(v)) \
    EACH(f_tgamma, float, tgammaf(v)) \
    EACH(f_lgamma, float, lgammaf(v)) \
    EACH(f_floor, float, floorf(v)) \
    EACH(f_round, float, roundf(v)) \
    EACH(f_sqrt, float, sqrtf(v)) \
    EACH(f_rsqrt, float, rsqrtf(v)) \
    EACH(f_pow, float, powf(v, a)) \
    EACH(f_atan2, float, atan2f(v, a)) \
    EACH(f_hypot, float, hypotf(v, a)) \
    EACH(f_fmod, float, fmodf(v, a)) \
    EACH(f_remainder, float, remainderf(v, a)) \
    EACH(f_divide, float, a / v) \
    EACH(f_reciprocal, float, 1 / v) \
    EACH(f_by_three, float, v / 3) \
    EACH(f_to_int, float, (int)v) \
    EACH(f_max, float, fmaxf(v, a)) \
    EACH(d_none, double, v) \
    EACH(d_sin, double, sin(v)) \
    EACH(d_cos, double, cos(v)) \
    EACH(d_tan, double, tan(v)) \
    EACH(d_asin, double, asin(v)) \
    EACH(d_acos, double, acos(v)) \
    EACH(d_atan, double, atan(v)) \
    EACH(d_sinh, double, sinh(v)) \
    EACH(d_cosh, double, cosh(v)) \
    EACH(d_tanh, double, tanh(v)) \
    EACH(d_asinh, double, asinh(v)) \
    EACH(d_acosh, double, acosh(v + 1)) \
    EACH(d_atanh, double, atanh(v)) \
    EACH(d_exp, double, exp(v)) \
    EACH(d_exp2, double, exp2(v)) \
    EACH(d_exp10, double, exp10(v)) \
    EACH(d_expm1, double, expm1(v)) \
    EACH(d_log, double, log(v)) \
    EACH(d_log2, double, log2(v)) \
    EACH(d_log10, double, log10(v)) \
    EACH(d_log1p, double, log1p(v)) \
    EACH(d_cbrt, double, cbrt(v)) \
    EACH(d_erf, double, erf(v)) \
    EACH(d_erfc, double, erfc(v)) \
    EACH(d_tgamma, double, tgamma(v)) \
    EACH(d_lgamma, double, lgamma(v)) \
    EACH(d_floor, double, floor(v)) \
    EACH(d_round, double, round(v)) \
    EACH(d_sqrt, double, sqrt(v)) \
    EACH(d_rsqrt, double, rsqrt(v)) \
    EACH(d_pow, double, pow(v, a)) \
    EACH(d_atan2, double, atan2(v, a)) \
    EACH(d_hypot, double, hypot(v, a)) \
    EACH(d_fmod, double, fmod(v, a)) \
    EACH(d_remainder, double, remainder(v, a)) \
    EACH(d_divide, double, a / v) \
    EACH(d_reciprocal, double, 1 / v) \
    EACH(d_by_three, double, v / 3) \
    EACH(d_to_int, double, (int)v) \
    EACH(d_max, double, fmax(v, a)) \
    EACH(fast_expf, float, __expf(v)) \
    EACH(fast_logf, float, __logf(v)) \
    EACH(fast_sinf, float, __sinf(v)) \
    EACH(fast_tanf, float, __tanf(v)) \
    EACH(fast_powf, float, __powf(v, a)) \
    EACH(fast_divide, float, __fdividef(a, v)) \
    EACH(i_none, int, v) \
    EACH(i_divide, int, v / a) \
    EACH(i_remainder, int, v % a) \
    EACH(i_divide_by, int, a / v) \
    EACH(i_by_seven, int, v / 7) \
    EACH(i_remainder_seven, int, v % 7) \
    EACH(u_none, unsigned, v) \
    EACH(u_divide, unsigned, v / a) \
    EACH(u_remainder, unsigned, v % a) \
    EACH(u_divide_by, unsigned, a / v) \
    EACH(u_by_seven, unsigned, v / 7) \
    EACH(u_remainder_seven, unsigned, v % 7) \
    EACH(l_none, long long, v) \
    EACH(l_divide, long long, v / a) \
    EACH(l_remainder, long long, v % a) \
    EACH(l_divide_by, long long, a / v) \
    EACH(l_by_seven, long long, v / 7) \
    EACH(l_remainder_seven, long long, v % 7) \
    EACH(ul_none, unsigned long long, v) \
    EACH(ul_divide, unsigned long long, v / a) \
    EACH(ul_remainder, unsigned long long, v % a) \
    EACH(ul_divide_by, unsigned long long, a / v) \
    EACH(ul_by_seven, unsigned long long, v / 7) \
    EACH(ul_remainder_seven, unsigned long long, v % 7) \
    EACH(l_divide_large, long long, (v << 33) / a) \
    EACH(i_count, int, __popc(v)) \
    EACH(i_high, int, __mulhi(v, a)) \
    EACH(l_shift, long long, v >> a)
OPERATIONS(CHAIN)

int main() {
    double *out = numbers<double>(1024, 1);
#define RUN(name, T, operation) \
    for (int threads : {32, 1024}) name<<<1, threads>>>((T *)out, (T)3.3, 0, (T)0.5 ? (T)0.7 : (T)1000);
    OPERATIONS(RUN)
    cudaDeviceSynchronize();
}
