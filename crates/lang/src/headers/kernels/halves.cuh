// <cuda_fp16.h> and <cuda_bf16.h>. A single number is a scalar of the language, with C's operators.

typedef __half_float half, __half, __nv_half, nv_half;
typedef __brain_float nv_bfloat16, __nv_bfloat16;

// Defines the functions of one number. T is its type, `name` is how conversions spell the type, and
// F (F16 or B16) is how operations do.
#define SINGLE(T, name, F) \
    BOTH T __float2##name(float x) { return x; } \
    BOTH T __double2##name(double x) { return x; } \
    BOTH float __##name##2float(T x) { return x; } \
    BOTH unsigned short __##name##_as_ushort(T x) asm("Op Move32"); \
    BOTH short __##name##_as_short(T x) asm("Op Extend16"); \
    BOTH T __ushort_as_##name(unsigned short bits) asm("Op Move32"); \
    BOTH T __short_as_##name(short bits) { return __ushort_as_##name(bits); } \
    BOTH unsigned short __bits_of(T x) asm("Op Move32"); \
    BOTH T __with_bits(T, unsigned short bits) { return __ushort_as_##name(bits); } \
    ROUNDINGS(T, name, _rn, 2, rintf) \
    ROUNDINGS(T, name, _rz, 0, truncf) \
    ROUNDINGS(T, name, _rd, -1, floorf) \
    ROUNDINGS(T, name, _ru, 1, ceilf) \
    BOTH T __hadd(T a, T b) asm("Op Add" #F); \
    BOTH T __hsub(T a, T b) asm("Op Sub" #F); \
    BOTH T __hmul(T a, T b) asm("Op Mul" #F); \
    __device__ T __hfma(T a, T b, T c) asm("Op Fma" #F); \
    BOTH T __hadd_rn(T a, T b) { return a + b; } \
    BOTH T __hsub_rn(T a, T b) { return a - b; } \
    BOTH T __hmul_rn(T a, T b) { return a * b; } \
    FAST BOTH T __hdiv(T a, T b) { return a / b; } \
    BOTH T __hneg(T a) { return -a; } \
    BOTH T __habs(T a) { return __with_bits(a, __bits_of(a) & 0x7fff); } \
    BOTH T __hmax(T a, T b) { return fmaxf(a, b); } \
    BOTH T __hmin(T a, T b) { return fminf(a, b); } \
    BOTH T __hmax_nan(T a, T b) { return a != a || b != b ? a + b : __hmax(a, b); } \
    BOTH T __hmin_nan(T a, T b) { return a != a || b != b ? a + b : __hmin(a, b); } \
    BOTH T __saturated(T a) { return fminf(fmaxf(a, 0), 1); } \
    BOTH T __hadd_sat(T a, T b) { return __saturated(a + b); } \
    BOTH T __hsub_sat(T a, T b) { return __saturated(a - b); } \
    BOTH T __hmul_sat(T a, T b) { return __saturated(a * b); } \
    __device__ T __hfma_sat(T a, T b, T c) { return __saturated(__hfma(a, b, c)); } \
    __device__ T __hfma_relu(T a, T b, T c) { return __hmax_nan(__hfma(a, b, c), T(0)); } \
    BOTH bool __hisnan(T a) { return a != a; } \
    BOTH int __hisinf(T a) { return (a == T(INFINITY)) - (a == T(-INFINITY)); } \
    struct __##T##_raw { \
        unsigned short x; \
        __##T##_raw() = default; \
        BOTH explicit __##T##_raw(int bits) : x(bits) {} \
        BOTH __##T##_raw(T value) : x(__bits_of(value)) {} \
        BOTH operator T() const { return __ushort_as_##name(x); } \
    };

// Rounds `exact`, given the T that is nearest to it. `Way` is 2 for the nearest, 1 for up, -1 for
// down, and 0 for towards zero.
template <int Way, typename T> BOTH T __directed(float exact, T nearest) {
    if constexpr (Way == 2) return nearest;
    bool is_too_large = fabsf(nearest) > fabsf(exact), is_too_small = fabsf(nearest) < fabsf(exact);
    bool goes_outwards = Way != 0 && (Way > 0) == (exact > 0);
    return __with_bits(nearest,
                       __bits_of(nearest) + (goes_outwards ? is_too_small : -is_too_large));
}

#define INTEGER(T, name, way, Way, whole, Integer, integer) \
    BOTH T __##integer##2##name##way(Integer x) { \
        return Way == 2 ? T(x) : __directed<Way>(x, T(x)); \
    } \
    BOTH Integer __##name##2##integer##way(T x) { return __clamped_to<Integer>(whole(x)); }

#define ROUNDINGS(T, name, way, Way, whole) \
    BOTH T __float2##name##way(float x) { return Way == 2 ? T(x) : __directed<Way>(x, T(x)); } \
    INTEGER(T, name, way, Way, whole, int, int) \
    INTEGER(T, name, way, Way, whole, unsigned, uint) \
    INTEGER(T, name, way, Way, whole, short, short) \
    INTEGER(T, name, way, Way, whole, unsigned short, ushort) \
    INTEGER(T, name, way, Way, whole, long long, ll) \
    INTEGER(T, name, way, Way, whole, unsigned long long, ull)

template <typename Integer> BOTH Integer __clamped_to(float x) {
    if constexpr (sizeof(Integer) > 2) return x;
    else if constexpr (Integer(-1) < 0) return max(min((int)x, SHRT_MAX), SHRT_MIN);
    else return min((unsigned)x, USHRT_MAX);
}

// Defines P, a pair of T in one word, and its functions. The comparisons, maths, shuffles and
// atomics of a single T are here too.
#define PAIR(T, P, name, F) \
    struct alignas(4) P { \
        T x, y; \
        P() = default; \
        constexpr BOTH P(T x, T y) asm("Construct"); \
    }; \
    BOTH unsigned __word_of(P pair) asm("PairAsWord"); \
    BOTH P __##name##2_of_word(unsigned word) asm("WordAsPair"); \
    BOTH P make_##name##2(T x, T y) asm("Construct"); \
    BOTH P __halves2##name##2(T x, T y) asm("Construct"); \
    BOTH P __floats2##name##2_rn(float x, float y) { return P(x, y); } \
    BOTH P __float22##name##2_rn(float2 both) { return P(both.x, both.y); } \
    BOTH P __##name##2##name##2(T x) { return P(x, x); } \
    BOTH P __float2##name##2_rn(float x) { return __##name##2##name##2(x); } \
    BOTH float2 __##name##22float2(P a) { return {a.x, a.y}; } \
    BOTH T __low2##name(P a) { return a.x; } \
    BOTH T __high2##name(P a) { return a.y; } \
    BOTH float __low2float(P a) { return a.x; } \
    BOTH float __high2float(P a) { return a.y; } \
    BOTH P __low2##name##2(P a) { return P(a.x, a.x); } \
    BOTH P __high2##name##2(P a) { return P(a.y, a.y); } \
    BOTH P __lows2##name##2(P a, P b) { return P(a.x, b.x); } \
    BOTH P __highs2##name##2(P a, P b) { return P(a.y, b.y); } \
    BOTH P __lowhigh2highlow(P a) { return P(a.y, a.x); } \
    OPERATOR(P, +, +=, add, Add##F) \
    OPERATOR(P, -, -=, sub, Sub##F) \
    OPERATOR(P, *, *=, mul, Mul##F) \
    __device__ P __hfma2(P a, P b, P c) asm("OnPairs Fma" #F); \
    __device__ P __hfma2_sat(P a, P b, P c) { \
        return P(__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)); \
    } \
    __device__ P __hfma2_relu(P a, P b, P c) { \
        return P(__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)); \
    } \
    EACH_OF_TWO(P, __h2div, __hdiv) \
    EACH_OF_TWO(P, operator/, __hdiv) \
    EACH_OF_TWO(P, __hmax2, __hmax) \
    EACH_OF_TWO(P, __hmin2, __hmin) \
    EACH_OF_TWO(P, __hmax2_nan, __hmax_nan) \
    EACH_OF_TWO(P, __hmin2_nan, __hmin_nan) \
    BOTH P &operator/=(P &a, P b) { return a = a / b; } \
    BOTH P operator+(P a) { return a; } \
    BOTH P operator-(P a) { return __##name##2_of_word(__flip_signs(__word_of(a), 0x80008000)); } \
    BOTH P __hneg2(P a) { return -a; } \
    BOTH P __habs2(P a) { return __##name##2_of_word(__word_of(a) & 0x7fff7fff); } \
    BOTH P __hisnan2(P a) { return P(a.x != a.x, a.y != a.y); } \
    COMPARISON(T, P, ==, eq, a == b, !(a < b || a > b)) \
    COMPARISON(T, P, !=, ne, a < b || a > b, a != b) \
    COMPARISON(T, P, <, lt, a < b, !(a >= b)) \
    COMPARISON(T, P, <=, le, a <= b, !(a > b)) \
    COMPARISON(T, P, >, gt, a > b, !(a <= b)) \
    COMPARISON(T, P, >=, ge, a >= b, !(a < b)) \
    MATH(T, P, sqrt, sqrtf(x)) \
    MATH(T, P, rsqrt, rsqrtf(x)) \
    MATH(T, P, rcp, 1.0f / x) \
    MATH(T, P, tanh, tanhf(x)) \
    MATH(T, P, exp, expf(x)) \
    MATH(T, P, exp2, exp2f(x)) \
    MATH(T, P, exp10, exp10f(x)) \
    MATH(T, P, log, logf(x)) \
    MATH(T, P, log2, log2f(x)) \
    MATH(T, P, log10, log10f(x)) \
    MATH(T, P, sin, sinf(x)) \
    MATH(T, P, cos, cosf(x)) \
    MATH(T, P, floor, floorf(x)) \
    MATH(T, P, ceil, ceilf(x)) \
    MATH(T, P, trunc, truncf(x)) \
    MATH(T, P, rint, rintf(x)) \
    SHUFFLE(T, P, name, __shfl_sync, int, Shuffle) \
    SHUFFLE(T, P, name, __shfl_xor_sync, int, ShuffleXor) \
    SHUFFLE(T, P, name, __shfl_up_sync, unsigned, ShuffleUp) \
    SHUFFLE(T, P, name, __shfl_down_sync, unsigned, ShuffleDown) \
    __device__ T atomicAdd(T *address, T value) asm("Atomic Device Add" #F); \
    __device__ unsigned __add_##name##2(unsigned *address, unsigned value) \
        asm("Atomic Device Add" #F); \
    __device__ P atomicAdd(P *address, P value) { \
        return __##name##2_of_word(__add_##name##2((unsigned *)address, __word_of(value))); \
    }

#define EACH_OF_TWO(P, name, single) \
    BOTH P name(P a, P b) { return P(single(a.x, b.x), single(a.y, b.y)); }

#define OPERATOR(P, sign, update, verb, op) \
    BOTH P operator sign(P a, P b) asm("OnPairs " #op); \
    BOTH P &operator update(P &a, P b) asm("OnPairs " #op); \
    BOTH P __h##verb##2(P a, P b) asm("OnPairs " #op); \
    BOTH P __h##verb##2_rn(P a, P b) { return a sign b; } \
    EACH_OF_TWO(P, __h##verb##2_sat, __h##verb##_sat)

// The forms with `u` are true of a NaN too.
#define COMPARISON(T, P, sign, name, ordered, unordered) \
    TEST(T, P, name, ordered) \
    TEST(T, P, name##u, unordered) \
    BOTH bool operator sign(P a, P b) { return a.x sign b.x && a.y sign b.y; }

#define TEST(T, P, name, holds) \
    BOTH bool __h##name(T a, T b) { return holds; } \
    EACH_OF_TWO(P, __h##name##2, __h##name) \
    BOTH bool __hb##name##2(P a, P b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    BOTH unsigned __h##name##2_mask(P a, P b) { \
        return __h##name(a.x, b.x) * 0xffffu + __h##name(a.y, b.y) * 0xffff0000u; \
    }

#define MATH(T, P, name, result) \
    FAST __device__ T h##name(T x) { return result; } \
    __device__ P h2##name(P a) { return P(h##name(a.x), h##name(a.y)); }

#define SHUFFLE(T, P, name, shuffle, Lane, kind) \
    __device__ T shuffle(unsigned mask, T value, Lane lane, int width = 32) asm("Warp " #kind); \
    __device__ P shuffle(unsigned mask, P value, Lane lane, int width = 32) { \
        return __##name##2_of_word(shuffle(mask, __word_of(value), lane, width)); \
    }

#define FAST __attribute__((fast_math))

BOTH unsigned __flip_signs(unsigned word, unsigned signs) asm("Op FlipSigns");

SINGLE(half, half, F16)
SINGLE(nv_bfloat16, bfloat16, B16)
PAIR(half, __half2, half, F16)
PAIR(nv_bfloat16, __nv_bfloat162, bfloat16, B16)
typedef __half2 half2, __nv_half2, nv_half2;
typedef __nv_bfloat162 nv_bfloat162;

#undef SINGLE
#undef INTEGER
#undef ROUNDINGS
#undef PAIR
#undef EACH_OF_TWO
#undef OPERATOR
#undef COMPARISON
#undef TEST
#undef MATH
#undef SHUFFLE
#undef FAST

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
