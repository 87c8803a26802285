// What only device code has: coordinates, barriers, warp operations and atomics.

/// This thread's position in its block.
extern const uint3 threadIdx asm("ThreadIdx");

/// This block's position in the grid.
extern const uint3 blockIdx asm("BlockIdx");

/// How many threads a block has along each axis.
extern const dim3 blockDim asm("BlockDim");

/// How many blocks the grid has along each axis.
extern const dim3 gridDim asm("GridDim");

/// How many lanes a warp has: 32 on every NVIDIA GPU.
const int warpSize = 32;

__device__ unsigned __lane_number() {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

/// A barrier: waits until every live thread of this block has arrived, and orders their memory
/// accesses.
__device__ void __syncthreads() asm("Barrier Plain");

/// A barrier that also counts the threads of the block whose predicate is true.
__device__ int __syncthreads_count(int predicate) asm("Barrier Count");

/// A barrier that also tells whether the predicate is true for every thread of the block.
__device__ int __syncthreads_and(int predicate) asm("Barrier And");

/// A barrier that also tells whether the predicate is true for any thread of the block.
__device__ int __syncthreads_or(int predicate) asm("Barrier Or");

/// Waits for the lanes in the mask, and orders their memory accesses.
__device__ void __syncwarp(unsigned mask = 0xffffffff) asm("Warp SyncWarp");

/// Orders this thread's memory accesses as other threads see them. It makes nobody wait.
__device__ void __threadfence() asm("Fence Device");
__device__ void __threadfence_system() asm("Fence Device");
__device__ void __threadfence_block() asm("Fence Block");

/// The lanes that happen to run together right now. It does not say who took a branch.
__device__ unsigned __activemask() asm("ActiveMask");

/// One bit per lane in the mask, set where the predicate is true.
__device__ unsigned __ballot_sync(unsigned mask, int predicate) asm("Warp Ballot");

/// Whether the predicate is true for any lane in the mask.
__device__ int __any_sync(unsigned mask, int predicate) asm("Warp Any");

/// Whether the predicate is true for every lane in the mask.
__device__ int __all_sync(unsigned mask, int predicate) asm("Warp All");

/// Whether the predicate is the same for every lane in the mask.
__device__ int __uni_sync(unsigned mask, int predicate) {
    return __all_sync(mask, predicate) == __any_sync(mask, predicate);
}

#define EVERY_TYPE(F) \
    F(int) \
    F(unsigned) \
    F(long) \
    F(unsigned long) \
    F(long long) \
    F(unsigned long long) \
    F(float) \
    F(double)

#define SHUFFLE(T) \
    __device__ T __shfl_sync(unsigned mask, T value, int lane, int width = 32) asm("Warp Shuffle");

#define SHUFFLE_UP(T) \
    __device__ T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) \
        asm("Warp ShuffleUp");

#define SHUFFLE_DOWN(T) \
    __device__ T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) \
        asm("Warp ShuffleDown");

#define SHUFFLE_XOR(T) \
    __device__ T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = 32) \
        asm("Warp ShuffleXor");

#define MATCH(T) __device__ unsigned __match_any_sync(unsigned mask, T value) asm("Warp MatchAny");
#define REDUCE(name, T, op) \
    __device__ T __reduce_##name##_sync(unsigned mask, T value) asm("Warp Reduce " #op);

/// Reads `value` from the given lane of this warp.
EVERY_TYPE(SHUFFLE)

/// Reads `value` from the lane `delta` below. The lowest lanes keep their own.
EVERY_TYPE(SHUFFLE_UP)

/// Reads `value` from the lane `delta` above. The highest lanes keep their own.
EVERY_TYPE(SHUFFLE_DOWN)

/// Reads `value` from the lane whose number is this lane's xor `laneMask`.
EVERY_TYPE(SHUFFLE_XOR)

/// The lanes in the mask that hold the same value as this one.
EVERY_TYPE(MATCH)

/// The mask if all of its lanes hold the same value, and otherwise 0.
template <typename T> __device__ unsigned __match_all_sync(unsigned mask, T value, int *same) {
    unsigned present = __ballot_sync(mask, 1);
    *same = __match_any_sync(mask, value) == present;
    return *same ? present : 0;
}

/// Combines the values of all lanes in the mask, and gives each the result.
REDUCE(add, int, Add32)
REDUCE(add, unsigned, Add32)
REDUCE(min, int, MinI32)
REDUCE(min, unsigned, MinU32)
REDUCE(max, int, MaxI32)
REDUCE(max, unsigned, MaxU32)
REDUCE(and, unsigned, And32)
REDUCE(or, unsigned, Or32)
REDUCE(xor, unsigned, Xor32)

#define SCOPES(name, T, parameters, op) \
    __device__ T name parameters asm("Atomic Device " #op); \
    __device__ T name##_system parameters asm("Atomic Device " #op); \
    __device__ T name##_block parameters asm("Atomic Block " #op);

#define ATOMIC(name, T, op) SCOPES(name, T, (T *address, T value), op)

#define BITWISE(name, op) \
    ATOMIC(name, int, op##32) \
    ATOMIC(name, unsigned, op##32) \
    ATOMIC(name, unsigned long long, op##64)

#define EXTREME(name, op) \
    ATOMIC(name, int, op##I32) \
    ATOMIC(name, unsigned, op##U32) \
    ATOMIC(name, long long, op##I64) \
    ATOMIC(name, unsigned long long, op##U64)

#define SWAP(T) SCOPES(atomicCAS, T, (T *address, T expected, T value), CompareAndSwap)

/// Adds to `*address` in one indivisible step, and returns the old value.
BITWISE(atomicAdd, Add)
ATOMIC(atomicAdd, float, AddF32)
ATOMIC(atomicAdd, double, AddF64)

/// Subtracts from `*address` in one indivisible step, and returns the old value.
ATOMIC(atomicSub, int, Sub32)
ATOMIC(atomicSub, unsigned, Sub32)

/// Keeps the smaller or larger value in one indivisible step, and returns the old one.
EXTREME(atomicMin, Min)
EXTREME(atomicMax, Max)

/// Applies a bitwise operation in one indivisible step, and returns the old value.
BITWISE(atomicAnd, And)
BITWISE(atomicOr, Or)
BITWISE(atomicXor, Xor)

/// Counts up, but wraps to 0 after reaching `value`. To count, use `atomicAdd`.
ATOMIC(atomicInc, unsigned, WrapInc32)

/// Counts down, but wraps to `value` after reaching 0.
ATOMIC(atomicDec, unsigned, WrapDec32)

/// Stores `value` and returns the old value, in one indivisible step.
ATOMIC(atomicExch, int, Exchange)
ATOMIC(atomicExch, unsigned, Exchange)
ATOMIC(atomicExch, unsigned long long, Exchange)
ATOMIC(atomicExch, float, Exchange)

/// Stores `value` only if `*address` equals `expected`, and returns the old value either way.
SWAP(int)
SWAP(unsigned)
SWAP(unsigned long long)
SWAP(unsigned short)

/// The SM's cycle counter, which here is a model.
__device__ long long clock64() asm("Clock");
__device__ clock_t clock() asm("Clock");

/// Reads through the read-only cache.
template <typename T> __attribute__((read_only_load)) __device__ T __ldg(const T *address) {
    return *address;
}

/// Pauses this thread for about this long. Here it does nothing.
__device__ void __nanosleep(unsigned nanoseconds) {}

/// Aborts the kernel.
__device__ void __trap() asm("Trap");

#undef EVERY_TYPE
#undef SHUFFLE
#undef SHUFFLE_UP
#undef SHUFFLE_DOWN
#undef SHUFFLE_XOR
#undef MATCH
#undef REDUCE
#undef SCOPES
#undef ATOMIC
#undef BITWISE
#undef EXTREME
#undef SWAP
