// Keywords, limits and types that the other headers build on.
//
// In all headers, `BOTH` marks a function that the host and the GPU can call, and `asm("…")` binds
// a declaration to an intrinsic.

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define CUDART_VERSION 13000
#define __cplusplus 201703L
#define __linux__ 1

// Every program is compiled at the instant at which modelled time starts.
#define __DATE__ "Nov 14 2023"
#define __TIME__ "22:13:20"
#define NULL 0L
#define and &&
#define or ||
#define not !
#define xor ^
#define bitand &
#define bitor |
#define compl ~

// These keywords tune a real compiler and change no result.
#define __forceinline__ inline
#define __inline__ inline
#define __inline inline
#define __grid_constant__
#define register
#define CUDART_CB
#define __cdecl
#define __align__(bytes) alignas(bytes)
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
#define offsetof(type, member) ((size_t)&((type *)0)->member)

typedef unsigned long size_t, uintptr_t, uint64_t, uintmax_t, ulong;
typedef long ssize_t, ptrdiff_t, intptr_t, int64_t, intmax_t, clock_t, time_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define PRIX64 "lX"

#define VECTORS(name, T, align2, align4) \
    struct name##1 { T x; }; \
    struct alignas(align2) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct alignas(align4) name##4 { T x, y, z, w; }; \
    BOTH name##1 make_##name##1(T x) asm("Construct"); \
    BOTH name##2 make_##name##2(T x, T y) asm("Construct"); \
    BOTH name##3 make_##name##3(T x, T y, T z) asm("Construct"); \
    BOTH name##4 make_##name##4(T x, T y, T z, T w) asm("Construct");

/// Builds a vector from its components.
VECTORS(char, signed char, 2, 4)
VECTORS(uchar, unsigned char, 2, 4)
VECTORS(short, short, 4, 8)
VECTORS(ushort, unsigned short, 4, 8)
VECTORS(int, int, 8, 16)
VECTORS(uint, unsigned, 8, 16)
VECTORS(long, long, 16, 16)
VECTORS(ulong, unsigned long, 16, 16)
VECTORS(longlong, long long, 16, 16)
VECTORS(ulonglong, unsigned long long, 16, 16)
VECTORS(float, float, 8, 16)
VECTORS(double, double, 16, 16)
#undef VECTORS

/// The size of a grid or a block. Dimensions that are left out are 1.
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) asm("Construct");
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
