// <mma.h>. A fragment is a lane's share of a tile, laid out as on Turing and later.
//
// A tile is made of blocks with 8 lines. Four lanes share a line, and each has one word of it.
// Hardware multiplies 16 lines of one factor, the tall one, by 8 of the other. For 8 x 32 x 16 the
// two change places, so the sum is held turned.

struct __TensorOperands { unsigned a0, a1, a2, a3, b0, b1, c0, c1, c2, c3; };

struct __TilePlace {
    const void *first;
    unsigned stride_bytes;
};

__device__ void __tensor_tile(unsigned mask, __TilePlace place) asm("Warp Tile");
__device__ unsigned __transposed(unsigned mask, unsigned word) asm("Warp Transpose");

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }

#define PRODUCT(Factor, Sum, Words, factors) \
    template <> struct __Product<Factor, Sum> { \
        static __device__ Words mma_sync(unsigned mask, __TensorOperands operands) \
            asm("Warp Multiply " #factors); \
    };

template <typename Factor, typename Sum> struct __Product;
PRODUCT(half, float, uint4, Halves)
PRODUCT(half, half, uint2, HalvesIntoHalves)
PRODUCT(nv_bfloat16, float, uint4, BFloat16s)
PRODUCT(precision::tf32, float, uint4, TensorFloats)
PRODUCT(signed char, int, uint4, SignedBytes)
PRODUCT(unsigned char, int, uint4, UnsignedBytes)
PRODUCT(double, double, uint4, Doubles)
#undef PRODUCT

template <typename A, typename B> struct __Same { static constexpr bool value = false; };
template <typename A> struct __Same<A, A> { static constexpr bool value = true; };
template <typename A, typename B> constexpr bool __is_same = __Same<A, B>::value;
template <typename T> struct __Element { typedef T type; };
template <> struct __Element<precision::tf32> { typedef float type; };

template <typename Use, int M, int N, int K, typename T, typename Layout = void> struct fragment {
    typedef typename __Element<T>::type element_type;
    typedef element_type storage_element_type;
    static constexpr bool __is_sum = __is_same<Use, accumulator>;
    static constexpr bool __is_turned = N == 32;
    static constexpr bool __is_tall = __is_same<Use, matrix_a> != __is_turned;
    static constexpr int __lines = __is_same<Use, matrix_b> || __is_sum && __is_turned ? N : M;
    static constexpr int __distinct = __is_sum ? M * N / 32 : __lines * K / 32;
    // A factor of halves has room for 16, and repeats what it holds.
    static constexpr int num_elements = __is_same<T, half> && !__is_sum ? 16 : __distinct;
    static constexpr int num_storage_elements = num_elements;
    static_assert(
        K == 16 ? M * N == 256 && M >= 8 && N >= 8 && (__is_sum || sizeof(element_type) < 4)
                : M == N && M == 2 * K && (K == 8 || K == 4),
        "fragments other than 16 x 16 x 16, 32 x 8 x 16, 8 x 32 x 16, 16 x 16 x 8 for tf32 and 8 x 8 x 4 for double are");

    alignas(16) element_type x[num_elements];
};

// Repeats `step` with each constant index below `count`.
#define UP_TO_EIGHT(count, step) \
    if constexpr (count > 0) { step(0) } \
    if constexpr (count > 1) { step(1) } \
    if constexpr (count > 2) { step(2) } \
    if constexpr (count > 3) { step(3) } \
    if constexpr (count > 4) { step(4) } \
    if constexpr (count > 5) { step(5) } \
    if constexpr (count > 6) { step(6) } \
    if constexpr (count > 7) { step(7) }

template <typename Use, int M, int N, int K, typename T, typename Layout>
__device__ void fill_fragment(fragment<Use, M, N, K, T, Layout> &tile,
                              typename __Element<T>::type value) {
    constexpr int bytes = sizeof tile.x;
    if constexpr (sizeof value > 2) {
#define STEP(i) tile.x[i] = value;
        UP_TO_EIGHT(bytes / sizeof value, STEP)
#undef STEP
    } else {
        unsigned word;
        if constexpr (sizeof value == 2) word = __bits_of(value) * 0x10001u;
        else word = (unsigned char)value * 0x1010101u;
#define STEP(i) ((unsigned *)tile.x)[i] = word;
        UP_TO_EIGHT(bytes / 4, STEP)
#undef STEP
    }
}

template <typename Use, int M, int N, int K, typename T, typename Layout>
__device__ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &tile,
                                 const typename __Element<T>::type *first, unsigned stride) {
    typedef fragment<Use, M, N, K, T, Layout> Tile;
    typedef typename Tile::element_type Element;
    static_assert(!Tile::__is_sum,
                  "loads of an accumulator without `mem_row_major` or `mem_col_major` are");
    constexpr int each = sizeof(Element) < 4 ? 4 / sizeof(Element) : 1,
                  words = Tile::__distinct / each, along = K / (4 * each);
    constexpr bool is_along_lines = __is_same<Use, matrix_a> == __is_same<Layout, row_major>;
    __tensor_tile(~0u, {first, stride * (unsigned)sizeof(Element)});

    int line = __lane_number() / 4, place = __lane_number() % 4 * each, step = stride;
    const Element *own = first +
                         (is_along_lines || each == 2 ? line * step + place : place * step + line);
#define LINE(w) (8 * (Tile::__is_tall ? w / (2 * along) * 2 + w % 2 : w / along))
#define PLACE(w) (4 * each * (Tile::__is_tall ? w / 2 % along : w % along))
#define STEP(w) \
    const Element *from = \
        own + (is_along_lines ? LINE(w) * step + PLACE(w) : PLACE(w) * step + LINE(w)); \
    if constexpr (each == 1) { \
        tile.x[w] = *from; \
    } else { \
        unsigned word; \
        if constexpr (is_along_lines) word = *(const unsigned *)from; \
        else if constexpr (each == 2) word = __transposed(~0u, *(const unsigned *)from); \
        else word = BYTE(0) | BYTE(1) | BYTE(2) | BYTE(3); \
        COPY(w, 0) \
        COPY(w, 1) \
        COPY(w, 2) \
        COPY(w, 3) \
    }
#define BYTE(i) (unsigned char)from[i * step] << 8 * i
#define COPY(w, copy) \
    if constexpr (copy * Tile::__distinct < Tile::num_elements) \
        ((unsigned *)tile.x)[w + copy * words] = word;
    UP_TO_EIGHT(words, STEP)
#undef LINE
#undef PLACE
#undef STEP
#undef BYTE
#undef COPY
}

// A sum is held as pairs of neighbours in a line.
template <int Bytes> struct __Pair;
template <> struct __Pair<4> { typedef unsigned type; };
template <> struct __Pair<8> { typedef uint2 type; };
template <> struct __Pair<16> { typedef uint4 type; };

#define MOVE_SUM(Memory) \
    typedef fragment<accumulator, M, N, K, T> Tile; \
    typedef typename __Pair<2 * sizeof(T)>::type Pair; \
    constexpr int pairs = Tile::num_elements / 2, blocks = Tile::__lines / 8; \
    __tensor_tile(~0u, {first, stride * (unsigned)sizeof(T)}); \
    int line = __lane_number() / 4, place = __lane_number() % 4 * 2, step = stride; \
    if ((layout == mem_row_major) != Tile::__is_turned) { \
        Memory *own = first + (line * step + place); \
        UP_TO_EIGHT(pairs, TOGETHER) \
    } else { \
        Memory *own = first + (place * step + line); \
        UP_TO_EIGHT(pairs, APART) \
    }

#define TOGETHER(p) \
    MOVE(((Pair *)tile.x)[p], *(Pair *)(own + (p % blocks * 8 * step + p / blocks * 8)))

#define APART(p) \
    MOVE(tile.x[2 * p], own[p / blocks * 8 * step + p % blocks * 8]) \
    MOVE(tile.x[2 * p + 1], own[(p / blocks * 8 + 1) * step + p % blocks * 8])

template <int M, int N, int K, typename T>
__device__ void load_matrix_sync(fragment<accumulator, M, N, K, T> &tile,
                                 const typename __Element<T>::type *first, unsigned stride,
                                 layout_t layout) {
#define MOVE(held, stored) held = stored;
    MOVE_SUM(const T)
#undef MOVE
}

template <int M, int N, int K, typename T>
__device__ void store_matrix_sync(typename __Element<T>::type *first,
                                  const fragment<accumulator, M, N, K, T> &tile, unsigned stride,
                                  layout_t layout) {
#define MOVE(held, stored) stored = held;
    MOVE_SUM(T)
#undef MOVE
    __tensor_tile(~0u, {nullptr, 0});
}

#undef MOVE_SUM
#undef TOGETHER
#undef APART
#undef UP_TO_EIGHT

__device__ uint4 __widened(uint2 words) { return make_uint4(words.x, words.y, 0, 0); }

// Splits `words` into shares of `Words` words, and gives one share, filled up with zeros to four.
template <int Words> __device__ uint4 __share(const void *words, int which) {
    return Words == 4 ? ((const uint4 *)words)[which]
           : Words == 2 ? __widened(((const uint2 *)words)[which])
                        : make_uint4(((const unsigned *)words)[which], 0, 0, 0);
}

template <int M, int N, int K, typename Factor, typename LayoutA, typename LayoutB, typename Sum>
__device__ void mma_sync(fragment<accumulator, M, N, K, Sum> &d,
                         const fragment<matrix_a, M, N, K, Factor, LayoutA> &a,
                         const fragment<matrix_b, M, N, K, Factor, LayoutB> &b,
                         const fragment<accumulator, M, N, K, Sum> &c, bool saturates = false) {
    typedef typename __Pair<sizeof(Sum) == 2 ? 8 : 16>::type Words;
    constexpr int tall_words = sizeof a.x[0] == 1 || K == 4 ? 2 : 4,
                  flat_words = sizeof a.x[0] == 1 ? 1 : 2;
    constexpr bool has_two_tall_parts = M != N;
    const void *tall = N == 32 ? (const void *)b.x : a.x, *flat = N == 32 ? (const void *)a.x : b.x;
#define PART(i) \
    { \
        uint4 left = __share<tall_words>(tall, has_two_tall_parts ? i : 0), \
              right = __share<flat_words>(flat, has_two_tall_parts ? 0 : i); \
        uint4 sum = __share<sizeof(Words) / 4>(c.x, i); \
        ((Words *)d.x)[i] = __Product<Factor, Sum>::mma_sync( \
            ~0u, {left.x, left.y, left.z, left.w, right.x, right.y, sum.x, sum.y, sum.z, sum.w}); \
    }
    PART(0)
    if constexpr (K != 4) PART(1)
#undef PART
}

// Rounds to the 11 digits that tensor cores use of a float, with halves away from zero.
__device__ float __float_to_tf32(float x) {
    return isfinite(x) ? __uint_as_float(__float_as_uint(x) + 0x1000 & ~0x1fffu) : x;
}
}
}
