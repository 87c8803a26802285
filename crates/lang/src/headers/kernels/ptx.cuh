// What the instructions of inline PTX do. A name has the instruction's words, each with `_` after
// it, and the instruction's types are its template arguments. See `parser/ptx.rs`.

// An address in shared memory has 32 bits: 8 for the variable, and 24 for the offset.
__device__ size_t __cvta_generic_to_shared(const void *pointer) {
    return (unsigned)((size_t)pointer >> 38) << 24 | (unsigned)(size_t)pointer;
}

__device__ void *__cvta_shared_to_generic(size_t address) {
    return (void *)(2ul << 60 | address >> 24 << 38 | 1ul << 37 | address & 0xffffff);
}

__device__ size_t __cvta_generic_to_global(const void *pointer) { return (size_t)pointer; }

namespace __ptx {
__device__ char *in_any_space(unsigned address) {
    return (char *)__cvta_shared_to_generic(address);
}

__device__ char *in_any_space(unsigned long long address) {
    return address >> 32 ? (char *)address : in_any_space((unsigned)address);
}

// Special registers, such as `%tid.x`.

#define SPECIAL(name, value) __device__ unsigned name##_() { return value; }

#define AXES(name, vector) \
    SPECIAL(name##_x, vector.x) \
    SPECIAL(name##_y, vector.y) \
    SPECIAL(name##_z, vector.z)

AXES(tid, threadIdx)
AXES(ntid, blockDim)
AXES(ctaid, blockIdx)
AXES(nctaid, gridDim)
SPECIAL(laneid, __lane_number())
SPECIAL(clock, clock64())
SPECIAL(lanemask_eq, 1u << laneid_())
SPECIAL(lanemask_lt, lanemask_eq_() - 1)
SPECIAL(lanemask_le, 2 * lanemask_eq_() - 1)
SPECIAL(lanemask_ge, ~lanemask_lt_())
SPECIAL(lanemask_gt, ~lanemask_le_())
#undef SPECIAL
#undef AXES

__device__ unsigned smid_() asm("Device SmNumber");
__device__ unsigned dynamic_smem_size_() asm("Device DynamicSharedBytes");
__device__ unsigned nsmid_() asm("Device SmCount");
__device__ unsigned warpid_() asm("Device WarpSlot");
__device__ unsigned long long globaltimer_() asm("Device Nanoseconds");
__device__ unsigned long long clock64_() asm("Clock");

// Arithmetic and logic. These macros define an instruction with one, two or three operands.

#define ONE(name, result) template <typename T> __device__ T name##_(T a) { return result; }
#define TWO(name, result) template <typename T> __device__ T name##_(T a, T b) { return result; }
#define THREE(name, result) \
    template <typename T> __device__ T name##_(T a, T b, T c) { return result; }

#define FAST(name, result) \
    template <typename T> __attribute__((fast_math)) __device__ T name##_approx_(T a) { \
        return result; \
    }

ONE(mov, a)
ONE(neg, -a)
ONE(abs, abs(a))
ONE(cnot, !a)
ONE(sqrt, sqrt(a))
ONE(rcp, 1 / a)
ONE(cvta, a)
ONE(cvta_to_shared, __cvta_generic_to_shared((void *)(size_t)a))
ONE(cvta_from_shared, (size_t)__cvta_shared_to_generic(a))
template <typename T> __device__ T not_(T a) { return sizeof(T) == 1 ? !a : ~a; }
ONE(brev, sizeof(T) == 8 ? __brevll(a) : __brev(a))
ONE(popc, sizeof(T) == 8 ? __popcll(a) : __popc(a))
ONE(clz, sizeof(T) == 8 ? __clzll(a) : __clz(a))
ONE(bfind, 8 * sizeof(T) - 1 - clz_<T>(a < 0 ? ~a : a))
TWO(add, a + b)
TWO(sub, a - b)
TWO(mul, a * b)
TWO(mul_lo, a * b)
TWO(div, a / b)
TWO(div_approx, __fdividef(a, b))
TWO(rem, a % b)
TWO(min, min(a, b))
TWO(max, max(a, b))
TWO(and, a & b)
TWO(or, a | b)
TWO(xor, a ^ b)
TWO(shl, a << b)
TWO(shr, a >> b)
TWO(mul_hi, sizeof(T) == 8 ? (T(-1) < 0 ? __mul64hi(a, b) : __umul64hi(a, b))
                           : T(-1) < 0 ? __mulhi(a, b) : __umulhi(a, b))
THREE(fma, fma(a, b, c))
THREE(mad, fma(a, b, c))
THREE(mad_lo, a * b + c)
THREE(mad_hi, mul_hi_(a, b) + c)
THREE(sad, max(a, b) - min(a, b) + c)
THREE(prmt, __byte_perm(a, b, c))
THREE(shf_l_wrap, __funnelshift_l(a, b, c))
THREE(shf_r_wrap, __funnelshift_r(a, b, c))
THREE(shf_l_clamp, __funnelshift_lc(a, b, c))
THREE(shf_r_clamp, __funnelshift_rc(a, b, c))
THREE(bfe, c == 0 ? 0
           : b + c < 8 * sizeof(T) ? T(a << 8 * sizeof(T) - b - c) >> 8 * sizeof(T) - c
                                   : a >> b)
FAST(sqrt, sqrtf(a))
FAST(rsqrt, rsqrtf(a))
FAST(rcp, 1 / a)
FAST(ex2, exp2f(a))
FAST(lg2, log2f(a))
FAST(sin, sinf(a))
FAST(cos, cosf(a))
FAST(tanh, tanhf(a))

// The carry is one of the `asm` statement's registers, and is passed as the last argument.
template <typename T> __device__ T addc_cc_(T a, T b, bool &carry) {
    typedef typename cuda::__Bits<sizeof(T)>::type Bits;
    Bits sum = (Bits)a + (Bits)b + carry;
    return carry = sum < (Bits)a || carry && sum == (Bits)a, sum;
}

template <typename T> __device__ T subc_cc_(T a, T b, bool &borrow) {
    return ~addc_cc_<T>(~a, b, borrow);
}

template <typename T> __device__ T madc_lo_cc_(T a, T b, T c, bool &carry) {
    return addc_cc_<T>(a * b, c, carry);
}

template <typename T> __device__ T madc_hi_cc_(T a, T b, T c, bool &carry) {
    return addc_cc_<T>(mul_hi_(a, b), c, carry);
}

#define CARRYING(verb, part, parameters, ...) \
    template <typename T> __device__ T verb##_##part##cc_(parameters, bool &carry) { \
        return verb##c_##part##cc_<T>(__VA_ARGS__, carry = false); \
    } \
    template <typename T> __device__ T verb##c_##part(parameters, bool carry) { \
        return verb##c_##part##cc_<T>(__VA_ARGS__, carry); \
    }

#define A_B T a, T b
#define A_B_C T a, T b, T c
CARRYING(add, , A_B, a, b)
CARRYING(sub, , A_B, a, b)
CARRYING(mad, lo_, A_B_C, a, b, c)
CARRYING(mad, hi_, A_B_C, a, b, c)
#undef CARRYING
#undef A_B
#undef A_B_C

template <typename D, typename A, typename B> __device__ D vabsdiff4_add_(A a, B b, D sum) {
    return sum + (A(-1) < 0 ? __vsads4(a, b) : __vsadu4(a, b));
}

template <typename T> __device__ T bfi_(T bits, T base, unsigned start, unsigned count) {
    return base ^ (base ^ bits << start) & ((T)1 << count) - 1 << start;
}

template <typename T> __device__ T selp_(T a, T b, bool is_first) { return is_first ? a : b; }
template <typename T> __device__ long long mul_wide_(T a, T b) { return (long long)a * b; }

template <typename T> __device__ long long mad_wide_(T a, T b, long long c) {
    return (long long)a * b + c;
}

template <typename T> __device__ T lop3_(T a, T b, T c, unsigned table) {
    T result = 0;
    for (int row = 0; row < 8; row++)
        result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c)
                                   : 0;
    return result;
}

template <typename A, typename B> __device__ A dp4a_(A a, B b, A sum) { return __dp4a(a, b, sum); }

template <typename T> __device__ T mov_(unsigned low, unsigned high) {
    return (T)high << 4 * sizeof(T) | low;
}

template <typename T> __device__ uint2 mov_apart_(T both) {
    return make_uint2(both, both >> 4 * sizeof(T));
}

#define PAIRS(suffix, name) \
    __device__ unsigned add_##suffix##_(unsigned a, unsigned b) { \
        return __word_of(__hadd2(name(a), name(b))); \
    } \
    __device__ unsigned sub_##suffix##_(unsigned a, unsigned b) { \
        return __word_of(__hsub2(name(a), name(b))); \
    } \
    __device__ unsigned mul_##suffix##_(unsigned a, unsigned b) { \
        return __word_of(__hmul2(name(a), name(b))); \
    } \
    __device__ unsigned fma_##suffix##_(unsigned a, unsigned b, unsigned c) { \
        return __word_of(__hfma2(name(a), name(b), name(c))); \
    }

PAIRS(f16x2, __half2_of_word)
PAIRS(bf16x2, __bfloat162_of_word)
#undef PAIRS

// Comparisons and conversions.

#define TEST(name, sign) \
    template <typename T> __device__ bool setp_##name##_(T a, T b) { return a sign b; }
TEST(eq, ==)
TEST(lt, <)
TEST(le, <=)
TEST(gt, >)
TEST(ge, >=)
TEST(lo, <)
TEST(ls, <=)
TEST(hi, >)
TEST(hs, >=)
TEST(neu, !=)
template <typename T> __device__ bool setp_ne_(T a, T b) { return a < b || a > b; }

#define CONVERSION(name, result) \
    template <typename To, typename From> __device__ To name##_(From a) { return result; }
CONVERSION(cvt, a)
CONVERSION(cvt_rni, rint(a))
CONVERSION(cvt_rzi, trunc(a))
CONVERSION(cvt_rmi, floor(a))
CONVERSION(cvt_rpi, ceil(a))
CONVERSION(cvt_sat, __saturatef(a))
CONVERSION(cvt_rna, nvcuda::wmma::__float_to_tf32(a))

// Loads, stores, atomics and fences.

template <typename T> struct alignas(2 * sizeof(T)) Two { T x, y; };
template <typename T> struct alignas(16) Four { T x, y, z, w; };
template <typename T> __device__ T ld_(char *at) { return *(T *)at; }
template <typename T> __device__ T ld_volatile_(char *at) { return *(volatile T *)at; }
template <typename T> __device__ Two<T> ld_v2_(char *at) { return *(Two<T> *)at; }
template <typename T> __device__ Four<T> ld_v4_(char *at) { return *(Four<T> *)at; }
template <typename T> __device__ void st_(char *at, T value) { *(T *)at = value; }
template <typename T> __device__ void st_volatile_(char *at, T value) { *(volatile T *)at = value; }
template <typename T> __device__ void st_v2_(char *at, T x, T y) { *(Two<T> *)at = {x, y}; }

template <typename T> __device__ void st_v4_(char *at, T x, T y, T z, T w) {
    *(Four<T> *)at = {x, y, z, w};
}

__device__ void prefetch_L1_(char *) {}
__device__ void prefetch_L2_(char *) {}

#define ATOMIC(name, function) \
    template <typename T> __device__ T atom_##name##_(char *at, T value) { \
        return function((T *)at, value); \
    } \
    template <typename T> __device__ void red_##name##_(char *at, T value) { \
        function((T *)at, value); \
    }

ATOMIC(add, atomicAdd)
ATOMIC(min, atomicMin)
ATOMIC(max, atomicMax)
ATOMIC(and, atomicAnd)
ATOMIC(or, atomicOr)
ATOMIC(xor, atomicXor)
ATOMIC(exch, atomicExch)
ATOMIC(inc, atomicInc)
ATOMIC(dec, atomicDec)

template <typename T> __device__ T atom_cas_(char *at, T expected, T value) {
    return atomicCAS((T *)at, expected, value);
}

#define SCOPE(name, Scope) \
    __device__ void fence_##name##_() { \
        cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::Scope); \
    } \
    __device__ void fence_sc_##name##_() { fence_##name##_(); } \
    __device__ void fence_acq_rel_##name##_() { fence_##name##_(); } \
    ORDERED(name, Scope, relaxed, relaxed) \
    ORDERED(name, Scope, acquire, release)

#define ORDERED(name, Scope, loading, storing) \
    template <typename T> __device__ T ld_##loading##_##name##_(char *at) { \
        return cuda::atomic_ref<T, cuda::Scope>(*(T *)at).load(cuda::memory_order_##loading); \
    } \
    template <typename T> __device__ void st_##storing##_##name##_(char *at, T value) { \
        cuda::atomic_ref<T, cuda::Scope>(*(T *)at).store(value, cuda::memory_order_##storing); \
    }

SCOPE(cta, thread_scope_block)
SCOPE(gpu, thread_scope_device)
SCOPE(sys, thread_scope_system)
__device__ void membar_cta_() asm("Fence Block");
__device__ void membar_gl_() asm("Fence Device");
__device__ void membar_sys_() asm("Fence Device");

// Barriers and warp operations.

__device__ void bar_(int number) { __syncthreads(); }
__device__ void barrier_(int number) { __syncthreads(); }
__device__ void bar_warp_(unsigned mask) { __syncwarp(mask); }
__device__ void trap_() asm("Trap");
template <typename T> __device__ void nanosleep_(T) {}
template <typename T> __device__ T activemask_() { return __activemask(); }

template <typename T> __device__ T vote_ballot_(bool vote, unsigned mask) {
    return __ballot_sync(mask, vote);
}

template <typename T> __device__ T vote_any_(bool vote, unsigned mask) {
    return __any_sync(mask, vote);
}

template <typename T> __device__ T vote_all_(bool vote, unsigned mask) {
    return __all_sync(mask, vote);
}

// A shuffle's third operand has, in its second byte, 32 minus the width of a segment.
#define SHUFFLE(name, function, is_inside) \
    template <typename T> \
    __device__ T shfl_##name##_(T value, int lane, int segment, unsigned mask) { \
        return function(mask, value, lane, 32 - (segment >> 8 & 31)); \
    } \
    template <typename T> \
    __device__ uint2 shfl_##name##_apart_(T value, int lane, int segment, unsigned mask) { \
        int width = 32 - (segment >> 8 & 31), own = laneid_() % width; \
        return make_uint2(shfl_##name##_(value, lane, segment, mask), is_inside); \
    }

SHUFFLE(idx, __shfl_sync, true)
SHUFFLE(up, __shfl_up_sync, own >= lane)
SHUFFLE(down, __shfl_down_sync, own + lane < width)
SHUFFLE(bfly, __shfl_xor_sync, (laneid_() ^ lane) / width <= laneid_() / width)

#define REDUCTION(name) \
    template <typename T> __device__ T redux_##name##_(T value, unsigned mask) { \
        return __reduce_##name##_sync(mask, value); \
    }

REDUCTION(add)
REDUCTION(min)
REDUCTION(max)

// Asynchronous copies and tensor cores.

__device__ void cp_async_(char *to, char *from, int bytes) {
    __pipeline_memcpy_async(to, from, bytes);
}

__device__ void cp_async_(char *to, char *from, int bytes, int read) {
    __pipeline_memcpy_async(to, from, bytes, bytes - read);
}

__device__ void cp_async_commit_group_() asm("Device CommitCopies");
__device__ void cp_async_wait_group_(size_t latest_groups) asm("Device AwaitCopies");
__device__ void cp_async_wait_all_() { __pipeline_commit(), __pipeline_wait_prior(0); }

// Loads this lane's word of a matrix of 8 by 8 halves. Eight lanes each name one of its rows.
template <bool IsTurned> __device__ unsigned matrix(char *row, int number) {
    unsigned word = ((unsigned *)in_any_space(__shfl_sync(
        ~0u, (unsigned)__cvta_generic_to_shared(row), 8 * number + laneid_() / 4)))[laneid_() % 4];
    return IsTurned ? __transposed(~0u, word) : word;
}

#define MATRICES(before, after, IsTurned) \
    template <typename T> __device__ unsigned ldmatrix_##before##x1_##after(char *row) { \
        return matrix<IsTurned>(row, 0); \
    } \
    template <typename T> __device__ uint2 ldmatrix_##before##x2_##after(char *row) { \
        return {matrix<IsTurned>(row, 0), matrix<IsTurned>(row, 1)}; \
    } \
    template <typename T> __device__ uint4 ldmatrix_##before##x4_##after(char *row) { \
        return {matrix<IsTurned>(row, 0), matrix<IsTurned>(row, 1), matrix<IsTurned>(row, 2), \
                matrix<IsTurned>(row, 3)}; \
    }

MATRICES(, , false)
MATRICES(, trans_, true)
MATRICES(trans_, , true)

template <typename T> __device__ unsigned movmatrix_trans_(unsigned word) {
    return __transposed(~0u, word);
}

template <typename T> struct Factor { typedef T type; };
template <> struct Factor<float> { typedef nvcuda::wmma::precision::tf32 type; };

#define MULTIPLY(Sum, ...) \
    nvcuda::wmma::__Product<typename Factor<A>::type, Sum>::mma_sync(~0u, {__VA_ARGS__})

#define PRODUCTS(name, factors, ...) \
    template <typename D, typename A, typename B, typename C> \
    __device__ uint2 mma_##name##_(__VA_ARGS__, unsigned c0, unsigned c1) { \
        return MULTIPLY(half, factors, c0, c1, 0, 0); \
    } \
    template <typename D, typename A, typename B, typename C> \
    __device__ Four<D> mma_##name##_(__VA_ARGS__, C c0, C c1, C c2, C c3) { \
        uint4 d = MULTIPLY(D, factors, word(c0), word(c1), word(c2), word(c3)); \
        return *(Four<D> *)&d; \
    }

__device__ unsigned word(float sum) asm("Op Move32");
__device__ unsigned word(int sum) asm("Op Move32");

// A deep product has four words of A and two of B in each lane, and a shallow one half of each.
#define DEEP a0, a1, a2, a3, b0, b1
#define SHALLOW a0, a1, 0, 0, b0, 0

#define EITHER(name) \
    PRODUCTS(name, DEEP, unsigned a0, unsigned a1, unsigned a2, unsigned a3, unsigned b0, \
             unsigned b1) \
    PRODUCTS(name, SHALLOW, unsigned a0, unsigned a1, unsigned b0)

EITHER(m16n8k8)
EITHER(m16n8k16)
EITHER(m16n8k32)

#undef ONE
#undef TWO
#undef THREE
#undef FAST
#undef TEST
#undef CONVERSION
#undef ATOMIC
#undef SCOPE
#undef ORDERED
#undef SHUFFLE
#undef REDUCTION
#undef MATRICES
#undef MULTIPLY
#undef PRODUCTS
#undef DEEP
#undef SHALLOW
#undef EITHER
}
