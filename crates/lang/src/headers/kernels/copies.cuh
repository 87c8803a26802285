// <cuda_pipeline.h>: copies to shared memory that go on while a thread does something else.

__device__ void __start_copy(void *to, unsigned bytes, const void *barrier) asm("Device StartCopy");
__device__ void __await_copies_of(const void *barrier) asm("Device AwaitCopiesOf");
__device__ void __pipeline_commit() asm("Device CommitCopies");
__device__ void __pipeline_wait_prior(size_t latest_groups) asm("Device AwaitCopies");

template <typename Piece>
__attribute__((async_copy)) __device__ void __copy_piece(void *to, const void *from) {
    *(Piece *)to = *(const Piece *)from;
}

template <typename Piece>
__device__ void __copy_later(void *to, const void *from, const void *barrier) {
    __copy_piece<Piece>(to, from), __start_copy(to, sizeof(Piece), barrier);
}

// Copies `bytes` bytes, of which the last `zeros` are filled with zeros instead of being read.
__device__ void __copy_with_zeros(char *to, const char *from, size_t bytes, size_t zeros) {
    for (size_t at = 0; at < bytes; at++) to[at] = at + zeros < bytes ? from[at] : 0;
    __start_copy(to, bytes, nullptr);
}

__device__ void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                        size_t zeros = 0) {
    zeros ? __copy_with_zeros((char *)to, (const char *)from, bytes, zeros)
    : bytes == 16 ? __copy_later<uint4>(to, from, nullptr)
    : bytes == 8 ? __copy_later<uint2>(to, from, nullptr)
    : bytes == 4
        ? __copy_later<unsigned>(to, from, nullptr)
        : __assert_fail("size_and_align == 4 || size_and_align == 8 || size_and_align == 16");
}

template <int Bytes> struct __Piece { typedef uint4 type; };
template <> struct __Piece<8> { typedef uint2 type; };
template <> struct __Piece<4> { typedef unsigned type; };
template <> struct __Piece<2> { typedef unsigned short type; };
template <> struct __Piece<1> { typedef unsigned char type; };

// A thread copies its share: every piece whose number is `rank` more than a multiple of `threads`.
template <int Alignment>
__device__ void __copy_share(void *to, const void *from, unsigned bytes, unsigned rank,
                             unsigned threads, const void *barrier) {
    typedef typename __Piece<Alignment>::type Piece;
    if constexpr (Alignment < 4) {
        if (((size_t)to | (size_t)from | bytes) % 4 == 0)
            return __copy_share<4>(to, from, bytes, rank, threads, barrier);
    }
#pragma unroll 1
    for (unsigned at = rank * sizeof(Piece); at + sizeof(Piece) <= bytes;
         at += threads * sizeof(Piece))
        __copy_later<Piece>((char *)to + at, (const char *)from + at, barrier);
}

template <typename T> struct __AlignmentOf { static constexpr int value = alignof(T); };
template <> struct __AlignmentOf<void> { static constexpr int value = 1; };

namespace cuda {
template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;
    explicit constexpr BOTH aligned_size_t(size_t value) asm("Construct");
    constexpr BOTH operator size_t() const { return value; }
};

// The size of a copy may promise an alignment, and otherwise its type does.
template <typename T, typename Size> struct __Alignment {
    static constexpr int value = __AlignmentOf<T>::value;
};

template <typename T, size_t Bytes> struct __Alignment<T, aligned_size_t<Bytes>> {
    static constexpr int value = Bytes;
};
}

// <cooperative_groups/memcpy_async.h>
namespace cooperative_groups {
template <typename Group, typename T, typename Size>
__device__ void memcpy_async(const Group &group, T *to, const void *from, Size bytes) {
    __copy_share<cuda::__Alignment<T, Size>::value>(to, from, bytes, group.thread_rank(),
                                                    group.size(), nullptr);
    __pipeline_commit();
}

template <typename Group, typename T>
__device__ void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <unsigned LatestGroups, typename Group> __device__ void wait_prior(const Group &group) {
    __pipeline_wait_prior(LatestGroups), group.sync();
}

template <typename Group> __device__ void wait(const Group &group) { wait_prior<0>(group); }
}
