// Arithmetic on the four bytes of a word, or on its two halves. A name with `s` takes them as
// signed.

__device__ int __dp4a(int a, int b, int sum) asm("Op DotI8");
__device__ unsigned __dp4a(unsigned a, unsigned b, unsigned sum) asm("Op DotU8");

__device__ int __dp4a(char4 a, char4 b, int sum) {
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

__device__ unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

__device__ int __dp2a_lo(int a, int b, int sum) {
    return sum + (short)a * (signed char)b + (a >> 16) * (signed char)(b >> 8);
}

__device__ unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) {
    return sum + (a & 0xffff) * (b & 255) + (a >> 16) * (b >> 8 & 255);
}

__device__ int __dp2a_hi(int a, int b, int sum) { return __dp2a_lo(a, b >> 16, sum); }

__device__ unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) {
    return __dp2a_lo(a, b >> 16, sum);
}

__device__ int __dp2a_lo(short2 a, char4 b, int sum) { return sum + a.x * b.x + a.y * b.y; }

__device__ unsigned __dp2a_lo(ushort2 a, uchar4 b, unsigned sum) {
    return sum + a.x * b.x + a.y * b.y;
}

__device__ int __dp2a_hi(short2 a, char4 b, int sum) { return sum + a.x * b.z + a.y * b.w; }

__device__ unsigned __dp2a_hi(ushort2 a, uchar4 b, unsigned sum) {
    return sum + a.x * b.z + a.y * b.w;
}

// Defines a function that splits both words into parts of type T. The expression `result` can use
// the two parts x and y, and their limits `least` and `most`. `combine` says how the results make a
// word.
#define PARTWISE(name, T, combine, result) \
    __device__ unsigned name(unsigned a, unsigned b) { \
        constexpr int bits = 8 * sizeof(T), least = (T)-1 < 0 ? -(1 << bits - 1) : 0, \
                      most = least + (1 << bits) - 1; \
        unsigned all = 0; \
        for (int shift = 0; shift < 32; shift += bits) { \
            int x = (T)(a >> shift), y = (T)(b >> shift); \
            all += combine(result); \
        } \
        return all; \
    }

#define IN_PLACE(part) ((part) & most - least) << shift
#define SUMMED(part) (part)

#define COMPARISON(name, T, sign) \
    PARTWISE(__vcmp##name, T, IN_PLACE, -(x sign y)) \
    PARTWISE(__vset##name, T, IN_PLACE, x sign y)

#define EITHER_SIGN(sign, saturated, T) \
    PARTWISE(__vadd##saturated, T, IN_PLACE, max(min(x + y, most), least)) \
    PARTWISE(__vsub##saturated, T, IN_PLACE, max(min(x - y, most), least)) \
    PARTWISE(__vmax##sign, T, IN_PLACE, max(x, y)) \
    PARTWISE(__vmin##sign, T, IN_PLACE, min(x, y)) \
    PARTWISE(__vabsdiff##sign, T, IN_PLACE, abs(x - y)) \
    PARTWISE(__vsad##sign, T, SUMMED, abs(x - y)) \
    PARTWISE(__vavg##sign, T, IN_PLACE, x + y + (x + y >= 0) >> 1) \
    COMPARISON(lt##sign, T, <) \
    COMPARISON(le##sign, T, <=) \
    COMPARISON(gt##sign, T, >) \
    COMPARISON(ge##sign, T, >=)

// Defines the functions for n parts. Sums set the highest bit of each part aside, so that no carry
// reaches the next part.
#define PACKED(n, Signed, Unsigned, highest) \
    EITHER_SIGN(s##n, ss##n, Signed) \
    EITHER_SIGN(u##n, us##n, Unsigned) \
    COMPARISON(eq##n, Unsigned, ==) \
    COMPARISON(ne##n, Unsigned, !=) \
    PARTWISE(__vhaddu##n, Unsigned, IN_PLACE, x + y >> 1) \
    __device__ unsigned __vadd##n(unsigned a, unsigned b) { \
        return (a & ~highest) + (b & ~highest) ^ (a ^ b) & highest; \
    } \
    __device__ unsigned __vsub##n(unsigned a, unsigned b) { \
        return (a | highest) - (b & ~highest) ^ (a ^ ~b) & highest; \
    } \
    __device__ unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); } \
    __device__ unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); } \
    __device__ unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); } \
    __device__ unsigned __vabsss##n(unsigned a) { return __vmaxs##n(a, __vnegss##n(a)); }

PACKED(4, signed char, unsigned char, 0x80808080)
PACKED(2, short, unsigned short, 0x80008000)
#undef PARTWISE
#undef IN_PLACE
#undef SUMMED
#undef COMPARISON
#undef EITHER_SIGN
#undef PACKED

// The steps of dynamic programming, on a word or on each of its halves. `_relu` keeps a result
// above zero.
#define STEPS(suffix, T, ADD, MAX, MIN, FINISH) \
    __device__ T __vimax3_##suffix(T a, T b, T c) { return FINISH(MAX(MAX(a, b), c)); } \
    __device__ T __vimin3_##suffix(T a, T b, T c) { return FINISH(MIN(MIN(a, b), c)); } \
    __device__ T __viaddmax_##suffix(T a, T b, T c) { return FINISH(MAX(ADD(a, b), c)); } \
    __device__ T __viaddmin_##suffix(T a, T b, T c) { return FINISH(MIN(ADD(a, b), c)); }

#define SIGNED_STEPS(suffix, T, ADD, MAX, MIN) \
    __device__ T __vimax_##suffix##_relu(T a, T b) { return MAX(MAX(a, b), 0); } \
    __device__ T __vimin_##suffix##_relu(T a, T b) { return MAX(MIN(a, b), 0); } \
    __device__ T __at_least_zero(T a) { return MAX(a, 0); } \
    STEPS(suffix, T, ADD, MAX, MIN, ) \
    STEPS(suffix##_relu, T, ADD, MAX, MIN, __at_least_zero)

#define PLUS(a, b) a + b
SIGNED_STEPS(s32, int, PLUS, max, min)
STEPS(u32, unsigned, PLUS, max, min, )
SIGNED_STEPS(s16x2, unsigned, __vadd2, __vmaxs2, __vmins2)
STEPS(u16x2, unsigned, __vadd2, __vmaxu2, __vminu2, )
#undef STEPS
#undef SIGNED_STEPS
#undef PLUS
