// <math.h>, and CUDA's bit and conversion functions.

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY __float_of_bits(0x7f800000)
#define NAN __float_of_bits(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.141592654f
#define CUDART_PI M_PI
#define FLT_MAX 3.40282346638528859812e+38f
#define FLT_MIN 1.17549435082228750797e-38f
#define FLT_EPSILON 1.1920928955078125e-7f
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#define DBL_DIG 15
#define DBL_MANT_DIG 53

BOTH float __float_of_bits(int bits) asm("Op Move32");

// As in C++, `sin` of a float is a float, and of any other number a double. `single` and `twice`
// name the intrinsics for a float and for a double.
#define UNARY_AS(name, single, twice) \
    BOTH double name(double x) asm(twice); \
    BOTH float name(float x) asm(single); \
    BOTH float name##f(float x) asm(single); \
    template <typename T> BOTH double name(T x) { return name((double)x); }

#define BINARY_AS(name, single, twice) \
    BOTH double name(double x, double y) asm(twice); \
    BOTH float name(float x, float y) asm(single); \
    BOTH float name##f(float x, float y) asm(single); \
    template <typename T, typename U> BOTH double name(T x, U y) { \
        return name((double)x, (double)y); \
    }

#define UNARY(name) UNARY_AS(name, "Math " #name, "Math " #name)
#define BINARY(name) BINARY_AS(name, "Math " #name, "Math " #name)

/// A trigonometric or hyperbolic function. Angles are in radians.
UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(atan)
BINARY(atan2)
UNARY(sinh)
UNARY(cosh)
UNARY(tanh)
UNARY(asinh)
UNARY(acosh)
UNARY(atanh)

/// A power or a logarithm. `exp` and `log` have base e.
UNARY(exp)
UNARY(exp2)
UNARY(exp10)
UNARY(expm1)
BINARY(pow)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(log1p)

/// The square root.
UNARY_AS(sqrt, "Op SqrtF32", "Op SqrtF64")

/// One over the square root.
UNARY_AS(rsqrt, "Op RsqrtF32", "Op RsqrtF64")

/// The cube root.
UNARY(cbrt)

/// The length of the vector (x, y).
BINARY(hypot)

/// The error function, the gamma function, or a relative of theirs.
UNARY(erf)
UNARY(erfc)
UNARY(tgamma)
UNARY(lgamma)

/// Rounds to a whole number: `floor` down, `ceil` up, `trunc` towards zero, `round` to the nearest
/// with halves away from zero, and `rint` with halves to even.
UNARY(floor)
UNARY(ceil)
UNARY(trunc)
UNARY(round)
UNARY(rint)
UNARY_AS(nearbyint, "Math rint", "Math rint")
BOTH long lround(double x) { return round(x); }
BOTH long lroundf(float x) { return roundf(x); }
BOTH long long llround(double x) { return round(x); }
BOTH long long llroundf(float x) { return roundf(x); }
BOTH long lrint(double x) { return rint(x); }
BOTH long lrintf(float x) { return rintf(x); }
BOTH long long llrint(double x) { return rint(x); }
BOTH long long llrintf(float x) { return rintf(x); }

/// What is left of x after dividing it by y.
BINARY(fmod)
BINARY(remainder)

/// The size of x with the sign of y.
BINARY(copysign)

/// x - y, or zero if that is negative.
BINARY(fdim)

/// The value without its sign.
UNARY_AS(fabs, "Op AbsF32", "Op AbsF64")
BOTH int abs(int x) asm("Op AbsI32");
BOTH long abs(long x) asm("Op AbsI64");
BOTH long long abs(long long x) asm("Op AbsI64");
BOTH float abs(float x) asm("Op AbsF32");
BOTH double abs(double x) asm("Op AbsF64");
BOTH long labs(long x) asm("Op AbsI64");
BOTH long long llabs(long long x) asm("Op AbsI64");

#define EXTREME(name, Op) \
    BOTH int name(int a, int b) asm("Op " #Op "I32"); \
    BOTH unsigned name(unsigned a, unsigned b) asm("Op " #Op "U32"); \
    BOTH unsigned name(int a, unsigned b) asm("Op " #Op "U32"); \
    BOTH unsigned name(unsigned a, int b) asm("Op " #Op "U32"); \
    BOTH long name(long a, long b) asm("Op " #Op "I64"); \
    BOTH unsigned long name(unsigned long a, unsigned long b) asm("Op " #Op "U64"); \
    BOTH unsigned long name(long a, unsigned long b) asm("Op " #Op "U64"); \
    BOTH unsigned long name(unsigned long a, long b) asm("Op " #Op "U64"); \
    BOTH long long name(long long a, long long b) asm("Op " #Op "I64"); \
    BOTH unsigned long long name(unsigned long long a, unsigned long long b) asm("Op " #Op "U64"); \
    BOTH unsigned long long name(long long a, unsigned long long b) asm("Op " #Op "U64"); \
    BOTH unsigned long long name(unsigned long long a, long long b) asm("Op " #Op "U64"); \
    BOTH float name(float a, float b) asm("Op " #Op "F32"); \
    BOTH double name(double a, double b) asm("Op " #Op "F64"); \
    BOTH double name(float a, double b) { return name((double)a, b); } \
    BOTH double name(double a, float b) { return name(a, (double)b); } \
    BOTH unsigned u##name(unsigned a, unsigned b) asm("Op " #Op "U32"); \
    BOTH long long ll##name(long long a, long long b) asm("Op " #Op "I64"); \
    BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) \
        asm("Op " #Op "U64"); \
    BINARY_AS(f##name, "Op " #Op "F32", "Op " #Op "F64")

/// The smaller of two numbers.
EXTREME(min, Min)

/// The larger of two numbers.
EXTREME(max, Max)

/// x * y + z, rounded only once.
BOTH double fma(double x, double y, double z) asm("Op FmaF64");
BOTH float fma(float x, float y, float z) asm("Op FmaF32");
BOTH float fmaf(float x, float y, float z) asm("Op FmaF32");
__device__ float __fmaf_rn(float x, float y, float z) asm("Op FmaF32");
__device__ double __fma_rn(double x, double y, double z) asm("Op FmaF64");

/// The same bits, seen as another type.
BOTH float __int_as_float(int x) asm("Op Move32");
__device__ float __uint_as_float(unsigned x) asm("Op Move32");
__device__ int __float_as_int(float x) asm("Op Move32");
__device__ unsigned __float_as_uint(float x) asm("Op Move32");
__device__ double __longlong_as_double(long long x) asm("Op Move64");
__device__ long long __double_as_longlong(double x) asm("Op Move64");
__device__ int __double2loint(double x) { return __double_as_longlong(x); }
__device__ int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__device__ double __hiloint2double(int hi, int lo) {
    return __longlong_as_double((long long)hi << 32 | (unsigned)lo);
}

/// Tells what kind of number x is.
template <typename T> BOTH bool isnan(T x) { return x != x; }
template <typename T> BOTH bool isinf(T x) { return fabs(x) == INFINITY; }
template <typename T> BOTH bool isfinite(T x) { return fabs(x) < INFINITY; }
template <typename T> BOTH bool signbit(T x) { return copysignf(1, x) < 0; }

/// Not a number.
BOTH float nanf(const char *tag) { return NAN; }
BOTH double nan(const char *tag) { return NAN; }

/// x times two to the power n.
BOTH double ldexp(double x, int n) { return x * exp2((double)(n / 2)) * exp2((double)(n - n / 2)); }
BOTH float ldexpf(float x, int n) {
    // The odd step comes first, so that when x shrinks only the last step rounds.
    for (n = max(min(n, 300), -300); n; ) {
        int step = n % 100 ? n % 100 : n > 0 ? 100 : -100;
        x *= __int_as_float(127 + step << 23);
        n -= step;
    }
    return x;
}
BOTH float ldexp(float x, int n) { return ldexpf(x, n); }
template <typename T> BOTH double ldexp(T x, int n) { return ldexp((double)x, n); }
BOTH double scalbn(double x, int n) { return ldexp(x, n); }
BOTH float scalbnf(float x, int n) { return ldexpf(x, n); }

template <typename T> BOTH T __split(T x, int *power) {
    int n = 0;
    if (x != 0 && isfinite(x)) {
        for (; fabs(x) >= 1; n++) x /= 2;
        for (; fabs(x) < 0.5; n--) x *= 2;
    }
    *power = n;
    return x;
}

/// Splits x into a fraction in [0.5, 1) and a power of two.
BOTH double frexp(double x, int *power) { return __split(x, power); }
BOTH float frexpf(float x, int *power) { return __split(x, power); }
BOTH float frexp(float x, int *power) { return __split(x, power); }
template <typename T> BOTH double frexp(T x, int *power) { return __split((double)x, power); }
BOTH int ilogb(double x) {
    int n;
    frexp(x, &n);
    return isinf(x) ? INT_MAX : x == 0 || x != x ? INT_MIN : n - 1;
}
BOTH int ilogbf(float x) {
    int n;
    frexpf(x, &n);
    return isinf(x) ? INT_MAX : x == 0 || x != x ? INT_MIN : n - 1;
}
BOTH double logb(double x) { return x == 0 ? -HUGE_VAL : isfinite(x) ? ilogb(x) : fabs(x); }
BOTH float logbf(float x) { return x == 0 ? -INFINITY : isfinite(x) ? ilogbf(x) : fabsf(x); }

/// The next number after x in the direction of y.
BOTH double nextafter(double x, double y) {
    if (x == y || x != x || y != y) return x == y ? y : x + y;
    if (x == 0) return copysign(4.9406564584124654e-324, y);
    *(long *)&x += x < y == x > 0 ? 1 : -1;
    return x;
}
BOTH float nextafterf(float x, float y) {
    if (x == y || x != x || y != y) return x == y ? y : x + y;
    if (x == 0) return copysignf(1.40129846e-45f, y);
    *(int *)&x += x < y == x > 0 ? 1 : -1;
    return x;
}
BOTH float nextafter(float x, float y) { return nextafterf(x, y); }

/// Splits x into its whole part and its fraction.
BOTH double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - trunc(x), x);
}
BOTH float modff(float x, float *whole) {
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - truncf(x), x);
}

/// The sine and the cosine at once.
BOTH void sincos(double x, double *s, double *c) {
    *s = sin(x);
    *c = cos(x);
}
BOTH void sincosf(float x, float *s, float *c) {
    *s = sinf(x);
    *c = cosf(x);
}

/// The sine or cosine of pi times x.
BOTH double sinpi(double x) { return x == trunc(x) ? 0 : sin(M_PI * remainder(x, 2.0)); }
BOTH double cospi(double x) { return sinpi(remainder(x, 2.0) + 0.5); }
BOTH float sinpif(float x) { return sinpi(x); }
BOTH float cospif(float x) { return cospi(x); }
BOTH void sincospif(float x, float *s, float *c) {
    *s = sinpi(x);
    *c = cospi(x);
}

/// The length of a vector, or one over it.
__device__ float norm3df(float x, float y, float z) {
    return sqrt((double)x * x + (double)y * y + (double)z * z);
}
__device__ float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
__device__ double norm3d(double x, double y, double z) { return sqrt(x * x + y * y + z * z); }
__device__ float rhypotf(float x, float y) { return 1 / hypot((double)x, (double)y); }

/// One over the cube root.
BOTH float rcbrtf(float x) { return 1 / cbrt((double)x); }

/// The standard normal distribution's cumulative probability.
BOTH double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
BOTH float normcdff(float x) { return normcdf(x); }

#define FAST __attribute__((fast_math)) __device__

/// A fast approximation, less accurate than the form without underscores.
FAST float __expf(float x) { return exp2f(x * 1.44269504f); }
FAST float __exp10f(float x) { return exp2f(x * 3.32192809f); }
FAST float __logf(float x) { return log2f(x) * 0.693147181f; }
FAST float __log2f(float x) { return log2f(x); }
FAST float __log10f(float x) { return log2f(x) * 0.301029996f; }
FAST float __sinf(float x) { return sinf(x); }
FAST float __cosf(float x) { return cosf(x); }
FAST float __tanf(float x) { return sinf(x) / cosf(x); }
FAST void __sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }

/// A fast approximation of x to the power y. It gives NaN for a negative x.
FAST float __powf(float x, float y) { return exp2f(y * log2f(x)); }

/// A fast division. It gives 0 if y is beyond 2 to the power 126.
FAST float __fdividef(float x, float y) { return x / (fabsf(y) > 8.50705917e37f ? y * 4 : y); }

/// x / y.
__device__ float fdividef(float x, float y) asm("Op DivF32");

/// One operation, rounded to the nearest and never fused with another.
__device__ float __fadd_rn(float x, float y) { return x + y; }
__device__ float __fsub_rn(float x, float y) { return x - y; }
__device__ float __fmul_rn(float x, float y) { return x * y; }
__device__ float __fdiv_rn(float x, float y) asm("Op DivF32");
__device__ float __fsqrt_rn(float x) asm("Op SqrtF32");
__device__ float __frsqrt_rn(float x) asm("Op RsqrtF32");
__device__ float __frcp_rn(float x) { return 1 / x; }
__device__ double __dadd_rn(double x, double y) { return x + y; }
__device__ double __dsub_rn(double x, double y) { return x - y; }
__device__ double __dmul_rn(double x, double y) { return x * y; }
__device__ double __ddiv_rn(double x, double y) asm("Op DivF64");
__device__ double __dsqrt_rn(double x) asm("Op SqrtF64");
__device__ double __drcp_rn(double x) { return 1 / x; }

/// Clamps x to the range from 0 to 1.
__device__ float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

#define ROUNDINGS(name, From, To) \
    __device__ To name##_rn(From x) { return rint(x); } \
    __device__ To name##_rz(From x) { return x; } \
    __device__ To name##_rd(From x) { return floor(x); } \
    __device__ To name##_ru(From x) { return ceil(x); }

/// Converts, rounding to the nearest (`rn`), towards zero (`rz`), down (`rd`) or up (`ru`).
ROUNDINGS(__float2int, float, int)
ROUNDINGS(__float2uint, float, unsigned)
ROUNDINGS(__float2ll, float, long long)
ROUNDINGS(__float2ull, float, unsigned long long)
ROUNDINGS(__double2int, double, int)
ROUNDINGS(__double2uint, double, unsigned)
ROUNDINGS(__double2ll, double, long long)
ROUNDINGS(__double2ull, double, unsigned long long)
__device__ float __int2float_rn(int x) asm("Op I32ToF32");
__device__ float __uint2float_rn(unsigned x) asm("Op U32ToF32");
__device__ float __ll2float_rn(long long x) asm("Op I64ToF32");
__device__ float __ull2float_rn(unsigned long long x) asm("Op U64ToF32");
__device__ float __double2float_rn(double x) asm("Op F64ToF32");
__device__ double __int2double_rn(int x) asm("Op I32ToF64");
__device__ double __uint2double_rn(unsigned x) asm("Op U32ToF64");
__device__ double __ll2double_rn(long long x) asm("Op I64ToF64");
__device__ double __ull2double_rn(unsigned long long x) asm("Op U64ToF64");

// Turns a result that was rounded to the nearest into one that is rounded in a direction. `excess`
// has the sign of the exact result minus `nearest`. `way` is 1 for up, -1 for down, and 0 for
// towards zero.
template <typename T> __device__ T __redirect(T nearest, double excess, int way) {
    bool moves = way ? excess != 0 && excess > 0 == way > 0
                     : nearest != 0 && excess != 0 && excess > 0 != nearest > 0;
    return moves && excess == excess ? nextafter(nearest, (T)copysign(HUGE_VAL, excess)) : nearest;
}

// What the rounding of x + y loses, found by Knuth's two-sum.
__device__ double __lost_in_sum(double x, double y) {
    double s = x + y, t = s - x;
    return (x - (s - t)) + (y - t);
}

__device__ float __narrow(double x, double lost, int way) {
    return __redirect((float)x, x - (float)x + lost, way);
}

#define DIRECTED(r, way) \
    __device__ float __double2float_##r(double x) { return __narrow(x, 0, way); } \
    __device__ float __int2float_##r(int x) { return __narrow(x, 0, way); } \
    __device__ float __uint2float_##r(unsigned x) { return __narrow(x, 0, way); } \
    __device__ float __fmaf_##r(float x, float y, float z) { \
        double p = (double)x * y; \
        return __narrow(p + z, __lost_in_sum(p, z), way); \
    } \
    __device__ float __fadd_##r(float x, float y) { return __fmaf_##r(x, 1, y); } \
    __device__ float __fsub_##r(float x, float y) { return __fmaf_##r(x, 1, -y); } \
    __device__ float __fmul_##r(float x, float y) { return __narrow((double)x * y, 0, way); } \
    __device__ float __fdiv_##r(float x, float y) { return __narrow((double)x / y, 0, way); } \
    __device__ float __frcp_##r(float x) { return __fdiv_##r(1, x); } \
    __device__ float __fsqrt_##r(float x) { return __narrow(sqrt((double)x), 0, way); }

/// Rounds its result towards zero (`rz`), down (`rd`) or up (`ru`).
DIRECTED(rz, 0)
DIRECTED(rd, -1)
DIRECTED(ru, 1)

/// Counts the bits that are set.
__device__ int __popc(unsigned x) asm("Op Popcount32");
__device__ int __popcll(unsigned long long x) asm("Op Popcount64");
BOTH int __builtin_popcount(unsigned x) asm("Op Popcount32");
BOTH int __builtin_popcountll(unsigned long long x) asm("Op Popcount64");

/// Counts the zero bits above the highest bit that is set.
__device__ int __clz(int x) asm("Op LeadingZeros32");
__device__ int __clzll(long long x) asm("Op LeadingZeros64");
BOTH int __builtin_clz(unsigned x) asm("Op LeadingZeros32");

/// The position of the lowest bit that is set, counted from 1; or 0 if none is.
__device__ int __ffs(int x) asm("Op FirstSet32");
__device__ int __ffsll(long long x) asm("Op FirstSet64");
BOTH int __builtin_ffs(int x) asm("Op FirstSet32");

/// Reverses the order of the bits.
__device__ unsigned __brev(unsigned x) asm("Op Reverse32");
__device__ unsigned long long __brevll(unsigned long long x) asm("Op Reverse64");

/// The upper half of the full product.
__device__ int __mulhi(int x, int y) asm("Op MulHighI32");
__device__ unsigned __umulhi(unsigned x, unsigned y) asm("Op MulHighU32");
__device__ long long __mul64hi(long long x, long long y) asm("Op MulHighI64");
__device__ unsigned long long __umul64hi(unsigned long long x, unsigned long long y)
    asm("Op MulHighU64");

/// The product of the low 24 bits of x and y.
__device__ int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
__device__ unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }

/// The distance between x and y, plus z.
__device__ unsigned __sad(int x, int y, unsigned z) { return max(x, y) - min(x, y) + z; }
__device__ unsigned __usad(unsigned x, unsigned y, unsigned z) { return max(x, y) - min(x, y) + z; }

/// The mean of x and y, without overflow. The forms with `r` round up.
__device__ int __hadd(int x, int y) { return (long)x + y >> 1; }
__device__ int __rhadd(int x, int y) { return (long)x + y + 1 >> 1; }
__device__ unsigned __uhadd(unsigned x, unsigned y) { return (long)x + y >> 1; }
__device__ unsigned __urhadd(unsigned x, unsigned y) { return (long)x + y + 1 >> 1; }

/// Shifts the 64 bits hi:lo, and keeps the half that the bits move into.
__device__ unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned by) {
    return ((ulong)hi << 32 | lo) << (by & 31) >> 32;
}
__device__ unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned by) {
    return ((ulong)hi << 32 | lo) >> (by & 31);
}
__device__ unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned by) {
    return ((ulong)hi << 32 | lo) << min(by, 32) >> 32;
}
__device__ unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned by) {
    return ((ulong)hi << 32 | lo) >> min(by, 32);
}

/// Picks four of the eight bytes of y:x, by the four low hexadecimal digits of `pick`.
__device__ unsigned __byte_perm(unsigned x, unsigned y, unsigned pick) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (((ulong)y << 32 | x) >> 8 * (pick >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

#undef UNARY_AS
#undef BINARY_AS
#undef UNARY
#undef BINARY
#undef EXTREME
#undef ROUNDINGS
#undef DIRECTED
#undef FAST
