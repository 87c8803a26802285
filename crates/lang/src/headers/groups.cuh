// Cooperative groups, on top of barriers and warp operations.

namespace cooperative_groups {

struct thread_block {
    static __device__ void sync() { __syncthreads(); }

    static __device__ unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }

    static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned num_threads() { return size(); }
    static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static __device__ dim3 group_dim() { return blockDim; }
    static __device__ dim3 dim_threads() { return blockDim; }
};

__device__ thread_block this_thread_block() { return {}; }
__device__ unsigned __lane() { return thread_block::thread_rank() % 32; }

__device__ void __require_cooperative_launch() asm("RequireCooperativeLaunch");

// The grid's barrier counts the blocks that arrive. The first block adds so much that the top bit
// flips just when all have arrived.
__device__ unsigned __grid_barrier;

struct grid_group {
    static __device__ size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }

    static __device__ size_t block_rank() {
        return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }

    static __device__ size_t size() { return num_blocks() * thread_block::size(); }
    static __device__ size_t num_threads() { return size(); }

    static __device__ size_t thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }

    static __device__ dim3 group_dim() { return gridDim; }
    static __device__ dim3 dim_blocks() { return gridDim; }
    static __device__ dim3 block_index() { return thread_block::group_index(); }

    static __device__ void sync() {
        __require_cooperative_launch();
        __syncthreads();
        if (thread_block::thread_rank() == 0) {
            __threadfence();
            unsigned before =
                atomicAdd(&__grid_barrier, block_rank() ? 1 : 0x80000000u - (num_blocks() - 1));
            while (((before ^ *(volatile unsigned *)&__grid_barrier) >> 31) == 0) {
            }
            __threadfence();
        }
        __syncthreads();
    }
};

__device__ grid_group this_grid() { return {}; }

// A group shuffles any type, word by word.
#define ANY_TYPE(name, Lane) \
    using ::name; \
    template <typename T> __device__ T name(unsigned mask, T value, Lane lane, int width = 32) { \
        int words[(sizeof(T) + 3) / 4] = {}; \
        memcpy(words, &value, sizeof(T)); \
        for (int &word : words) word = name(mask, word, lane, width); \
        return *(T *)memcpy(&value, words, sizeof(T)); \
    }

ANY_TYPE(__shfl_sync, int)
ANY_TYPE(__shfl_up_sync, unsigned)
ANY_TYPE(__shfl_down_sync, unsigned)
ANY_TYPE(__shfl_xor_sync, int)
#undef ANY_TYPE

// A tile's parent changes nothing here, though a program may name it.
template <unsigned Size, typename Parent = void>
struct thread_block_tile : thread_block_tile<Size> {
    __device__ thread_block_tile(thread_block_tile<Size> tile) : thread_block_tile<Size>(tile) {}
};

template <unsigned Size> struct thread_block_tile<Size, void> {
    unsigned __parent_rank, __parent_size;
    static __device__ unsigned __first() { return Size == 32 ? 0 : __lane() & ~(Size - 1); }
    static __device__ unsigned __mask() { return 0xffffffffu >> (32 - Size) << __first(); }
    static __device__ unsigned thread_rank() { return thread_block::thread_rank() % Size; }
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    __device__ unsigned meta_group_rank() const { return __parent_rank / Size; }
    __device__ unsigned meta_group_size() const { return (__parent_size + Size - 1) / Size; }
    static __device__ void sync() { __syncwarp(__mask()); }

    template <typename T> static __device__ T shfl(T value, int rank) {
        return __shfl_sync(__mask(), value, rank, Size);
    }

    template <typename T> static __device__ T shfl_up(T value, unsigned delta) {
        return __shfl_up_sync(__mask(), value, delta, Size);
    }

    template <typename T> static __device__ T shfl_down(T value, unsigned delta) {
        return __shfl_down_sync(__mask(), value, delta, Size);
    }

    template <typename T> static __device__ T shfl_xor(T value, unsigned bits) {
        return __shfl_xor_sync(__mask(), value, bits, Size);
    }

    template <typename T> static __device__ unsigned match_any(T value) {
        return __match_any_sync(__mask(), value) >> __first();
    }

    static __device__ unsigned ballot(int predicate) {
        return __ballot_sync(__mask(), predicate) >> __first();
    }

    static __device__ int any(int predicate) { return __any_sync(__mask(), predicate); }
    static __device__ int all(int predicate) { return __all_sync(__mask(), predicate); }
};

template <unsigned Size, typename Parent>
__device__ thread_block_tile<Size> tiled_partition(Parent parent) {
    static_assert(Size <= 32 && (Size & (Size - 1)) == 0,
                  "tiles of other than 1, 2, 4, 8, 16 or 32 threads are");
    return {parent.thread_rank(), parent.size()};
}

__device__ thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

// A `coalesced_group` is any lanes of one warp, which are ranked from the lowest up.
struct coalesced_group {
    unsigned __lanes;
    __device__ unsigned __mask() const { return __lanes; }
    __device__ unsigned size() const { return __popc(__lanes); }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const { return __popc(__lanes & ((1u << __lane()) - 1)); }
    __device__ void sync() const { __syncwarp(__lanes); }

    __device__ unsigned ballot(int predicate) const {
        unsigned votes = __ballot_sync(__lanes, predicate), by_rank = 0, rank = 0;
        for (unsigned rest = __lanes; rest; rest &= rest - 1)
            by_rank |= (votes >> (__ffs(rest) - 1) & 1) << rank++;
        return by_rank;
    }

    __device__ int any(int predicate) const { return __any_sync(__lanes, predicate); }
    __device__ int all(int predicate) const { return __all_sync(__lanes, predicate); }

    template <typename T> __device__ T shfl(T value, unsigned rank) const {
        unsigned rest = __lanes;
        for (unsigned i = 0; i < size(); i++) rest &= i < rank % size() ? rest - 1 : rest;
        return __shfl_sync(__lanes, value, __ffs(rest) - 1);
    }

    template <typename T> __device__ T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (thread_rank() >= delta ? delta : 0));
    }

    template <typename T> __device__ T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
    }
};

__device__ coalesced_group coalesced_threads() { return {__activemask()}; }

template <typename Group> __device__ coalesced_group binary_partition(Group group, bool side) {
    unsigned votes = __ballot_sync(group.__mask(), side);
    return {side ? votes : group.__mask() & ~votes};
}

template <typename Group> __device__ coalesced_group labeled_partition(Group group, int label) {
    return {__match_any_sync(group.__mask(), label)};
}

// A `thread_group` is some lanes of a warp, or the whole block if it names no lanes.
struct thread_group {
    coalesced_group __part;
    __device__ thread_group(thread_block) : __part{0} {}
    template <typename Group> __device__ thread_group(Group group) : __part{group.__mask()} {}

    __device__ unsigned size() const {
        return __part.__lanes ? __part.size() : thread_block::size();
    }

    __device__ unsigned num_threads() const { return size(); }

    __device__ unsigned thread_rank() const {
        return __part.__lanes ? __part.thread_rank() : thread_block::thread_rank();
    }

    __device__ void sync() const {
        if (__part.__lanes) __part.sync();
        else __syncthreads();
    }
};

__device__ thread_group tiled_partition(thread_group parent, unsigned size) {
    unsigned threads = thread_block::size() - (thread_block::thread_rank() - __lane());
    unsigned lanes = parent.__part.__lanes ? parent.__part.__lanes
                                           : 0xffffffffu >> (32 - min(threads, 32));
    if (lanes == 0xffffffffu)
        return coalesced_group{0xffffffffu >> (32 - size) << (__lane() & ~(size - 1))};
    // A tile is the next `size` of its parent's lanes, wherever those are.
    unsigned tile = 0, own = coalesced_group{lanes}.thread_rank() / size, rank = 0;
    for (unsigned rest = lanes; rest; rest &= rest - 1)
        tile |= rank++ / size == own ? rest & -rest : 0;
    return coalesced_group{tile};
}

template <typename Group> __device__ void sync(Group group) { group.sync(); }
template <typename Group> __device__ void synchronize(Group group) { group.sync(); }

#define OPERATION(name, result) \
    template <typename T> struct name { \
        __device__ T operator()(T a, T b) const { return result; } \
    };

OPERATION(plus, a + b)
OPERATION(less, b < a ? b : a)
OPERATION(greater, a < b ? b : a)
OPERATION(bit_and, a & b)
OPERATION(bit_or, a | b)
OPERATION(bit_xor, a ^ b)
#undef OPERATION

template <typename Group, typename T, typename Operation = plus<T>>
__device__ T inclusive_scan(Group group, T value, Operation operation = {}) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        T before = group.shfl_up(value, delta);
        value = group.thread_rank() >= delta ? operation(before, value) : value;
    }
    return value;
}

template <typename Group, typename T, typename Operation = plus<T>>
__device__ T exclusive_scan(Group group, T value, Operation operation = {}) {
    T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? before : T();
}

template <unsigned Size, typename Parent, typename T, typename Operation>
__device__ T reduce(thread_block_tile<Size, Parent> tile, T value, Operation operation) {
    for (unsigned bit = Size / 2; bit > 0; bit /= 2)
        value = operation(value, tile.shfl_xor(value, bit));
    return value;
}

template <typename T, typename Operation>
__device__ T reduce(coalesced_group group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}
}
