// CUB's sums, scans, loads and stores for a warp or a block.
//
// As in CUB, only the first thread gets the result of a reduction, and a block must synchronise
// before it uses the same storage again.

namespace cub {
using Sum = cuda::std::plus<>;
using Max = cuda::maximum<>;
using Min = cuda::minimum<>;

__device__ int __rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// Shuffles any type, a word at a time.
template <typename T, typename Shuffle> __device__ T __shuffled(T value, Shuffle shuffle) {
    if constexpr (std::is_arithmetic_v<T>) {
        return shuffle(value);
    } else {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof(T));
        for (unsigned &word : words) word = shuffle(word);
        memcpy(&value, words, sizeof(T));
        return value;
    }
}

// A team is some neighbouring lanes of a warp, which reduce or scan together.
struct __Team {
    int lane, size, first;
    __device__ unsigned mask() const { return 0xffffffffu >> (32 - size) << first; }

    template <typename T> __device__ T from(int other, T value) const {
        return __shuffled(value,
                          [&](auto word) { return __shfl_sync(mask(), word, first + other); });
    }

    template <typename T, typename Op> __device__ T reduce(T value, Op op, int valid) const {
        for (int distance = 1; distance < size; distance *= 2) {
            T other = from(min(lane + distance, size - 1), value);
            if (lane + distance < min(valid, size)) value = op(value, other);
        }
        return value;
    }

    template <typename T, typename Op> __device__ T scan(T value, Op op) const {
        for (int distance = 1; distance < size; distance *= 2) {
            T other = from(max(lane - distance, 0), value);
            if (lane >= distance) value = op(other, value);
        }
        return value;
    }
};

__device__ __Team __part_of_warp(int size) {
    int lane = __rank() % 32;
    return {lane % size, size, lane - lane % size};
}

__device__ __Team __warp_of_block(int threads) {
    return {__rank() % 32, min(32, threads - __rank() / 32 * 32), 0};
}

// Room for objects that are never constructed, as shared memory needs.
template <typename T, int Count> struct __Room {
    alignas(alignof(T)) char bytes[Count * sizeof(T)];
    __device__ T &operator[](int index) { return ((T *)bytes)[index]; }
};

template <typename T, int Count, typename Op>
__device__ T __thread_total(T (&items)[Count], Op op) {
    T total = items[0];
    for (int i = 1; i < Count; i++) total = op(total, items[i]);
    return total;
}

template <typename T, int Lanes = 32> struct WarpReduce {
    struct TempStorage {};
    __device__ WarpReduce(TempStorage &) {}

    template <typename Op> __device__ T Reduce(T value, Op op, int valid = Lanes) {
        return __part_of_warp(Lanes).reduce(value, op, valid);
    }

    __device__ T Sum(T value, int valid = Lanes) { return Reduce(value, cub::Sum(), valid); }
    __device__ T Max(T value, int valid = Lanes) { return Reduce(value, cub::Max(), valid); }
    __device__ T Min(T value, int valid = Lanes) { return Reduce(value, cub::Min(), valid); }
};

template <typename T, int Lanes = 32> struct WarpScan {
    struct TempStorage {};
    __device__ WarpScan(TempStorage &) {}

    __device__ T Broadcast(T value, unsigned lane) {
        return __part_of_warp(Lanes).from(lane, value);
    }

    template <typename Op> __device__ void InclusiveScan(T value, T &through, Op op) {
        through = __part_of_warp(Lanes).scan(value, op);
    }

    template <typename Op> __device__ void InclusiveScan(T value, T &through, Op op, T &total) {
        InclusiveScan(value, through, op);
        total = Broadcast(through, Lanes - 1);
    }

    template <typename Op>
    __device__ void ExclusiveScan(T value, T &before, T first, Op op, T &total) {
        int lane = __rank() % 32 % Lanes;
        InclusiveScan(value, value, op, total);
        value = Broadcast(value, max(lane - 1, 0));
        before = lane ? T(op(first, value)) : first;
    }

    template <typename Op> __device__ void ExclusiveScan(T value, T &before, T first, Op op) {
        ExclusiveScan(value, before, first, op, value);
    }

    __device__ void InclusiveSum(T value, T &through) { InclusiveScan(value, through, Sum()); }

    __device__ void InclusiveSum(T value, T &through, T &total) {
        InclusiveScan(value, through, Sum(), total);
    }

    __device__ void ExclusiveSum(T value, T &before) { ExclusiveScan(value, before, T(), Sum()); }

    __device__ void ExclusiveSum(T value, T &before, T &total) {
        ExclusiveScan(value, before, T(), Sum(), total);
    }
};

// All of CUB's algorithms give the same results, and here they take the same steps too.
enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

#define WITH_STORAGE(name, count) \
    static constexpr int __THREADS = X * Y * Z, __WARPS = (__THREADS + 31) / 32; \
    typedef __Room<T, count> TempStorage; \
    TempStorage *__totals; \
    __device__ name(TempStorage &storage) : __totals(&storage) {} \
    __device__ name() { \
        __shared__ TempStorage storage; \
        __totals = &storage; \
    }

template <typename T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1,
          int Z = 1>
struct BlockReduce {
    WITH_STORAGE(BlockReduce, __WARPS)

    template <typename Op> __device__ T Reduce(T value, Op op, int valid = __THREADS) {
        int own = __rank();
        value = __warp_of_block(__THREADS).reduce(value, op, valid - own / 32 * 32);
        if (own % 32 == 0) (*__totals)[own / 32] = value;
        __syncthreads();
        if (own == 0)
            for (int warp = 1; warp < __WARPS && 32 * warp < valid; warp++)
                value = op(value, (*__totals)[warp]);
        return value;
    }

    template <int Count, typename Op> __device__ T Reduce(T (&items)[Count], Op op) {
        return Reduce(__thread_total(items, op), op);
    }

    __device__ T Sum(T value, int valid = __THREADS) { return Reduce(value, cub::Sum(), valid); }
    template <int Count> __device__ T Sum(T (&items)[Count]) { return Reduce(items, cub::Sum()); }
};

template <typename T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
struct BlockScan {
    WITH_STORAGE(BlockScan, __WARPS + 1)

    // Gives what the threads before this one have, which for the first thread means nothing.
    template <typename Op> __device__ T __before(T value, Op op, T &total) {
        __Team team = __warp_of_block(__THREADS);
        int own_warp = __rank() / 32;
        T through = team.scan(value, op), before = team.from(max(team.lane - 1, 0), through);
        if (team.lane == team.size - 1) (*__totals)[own_warp] = through;
        __syncthreads();
        T sum = (*__totals)[0];
        for (int warp = 1; warp < __WARPS; warp++) {
            if (warp == own_warp) before = team.lane ? T(op(sum, before)) : sum;
            sum = op(sum, (*__totals)[warp]);
        }
        total = sum;
        return before;
    }

    // `tail` is where the total goes, or else a function of it that gives what comes before the
    // block.
    template <bool IsInclusive, int Count, typename Op, typename Tail>
    __device__ void __scan(T (&items)[Count], T (&results)[Count], const T *first, Op op,
                           Tail &tail) {
        T total = items[0], sum = __before(__thread_total(items, op), op, total);
        if constexpr (std::is_same_v<Tail, T>) {
            tail = total;
        } else {
            if (__rank() < 32) total = tail(total);
            if (__rank() == 0) (*__totals)[__WARPS] = total;
            __syncthreads();
            first = &(*__totals)[__WARPS];
        }
        if (first) sum = __rank() ? T(op(*first, sum)) : *first;
        for (int i = 0; i < Count; i++) {
            T through = first || __rank() || i ? T(op(sum, items[i])) : items[i];
            results[i] = IsInclusive ? through : sum;
            sum = through;
        }
    }

    template <bool IsInclusive, typename Op, typename Tail>
    __device__ void __scan(T item, T &result, const T *first, Op op, Tail &tail) {
        T items[1] = {item};
        __scan<IsInclusive>(items, items, first, op, tail);
        result = items[0];
    }

    template <typename I, typename O, typename Op, typename Tail>
    __device__ void InclusiveScan(I &&in, O &out, Op op, Tail &tail) {
        __scan<true>(in, out, nullptr, op, tail);
    }

    template <typename I, typename O, typename Op>
    __device__ void InclusiveScan(I &&in, O &out, Op op) {
        __Room<T, 1> total;
        __scan<true>(in, out, nullptr, op, total[0]);
    }

    template <typename I, typename O, typename Op>
    __device__ void ExclusiveScan(I &&in, O &out, T first, Op op, T &total) {
        __scan<false>(in, out, &first, op, total);
    }

    template <typename I, typename O, typename Op>
    __device__ void ExclusiveScan(I &&in, O &out, T first, Op op) {
        T total = first;
        __scan<false>(in, out, &first, op, total);
    }

    template <typename I, typename O, typename Tail>
    __device__ void InclusiveSum(I &&in, O &out, Tail &tail) {
        InclusiveScan(in, out, Sum(), tail);
    }

    template <typename I, typename O> __device__ void InclusiveSum(I &&in, O &out) {
        InclusiveScan(in, out, Sum());
    }

    template <typename I, typename O, typename Tail>
    __device__ void ExclusiveSum(I &&in, O &out, Tail &tail) {
        T zero = T();
        __scan<false>(in, out, &zero, Sum(), tail);
    }

    template <typename I, typename O> __device__ void ExclusiveSum(I &&in, O &out) {
        ExclusiveScan(in, out, T(), Sum());
    }
};

#undef WITH_STORAGE

// A thread's items are neighbours, except in the striped forms.
enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT,
    BLOCK_LOAD_STRIPED,
    BLOCK_LOAD_VECTORIZE,
    BLOCK_LOAD_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE
};

enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT,
    BLOCK_STORE_STRIPED,
    BLOCK_STORE_VECTORIZE,
    BLOCK_STORE_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE
};

// The transposing forms go to memory in stripes, which coalesce, and exchange through shared
// memory.
template <typename T, int Threads, int Count, int Way> struct __Tile {
    static constexpr bool __TRANSPOSES = Way >= BLOCK_LOAD_TRANSPOSE,
                          __IS_STRIPED = __TRANSPOSES || Way == BLOCK_LOAD_STRIPED;
    typedef __Room<T, __TRANSPOSES ? Threads * Count * 33 / 32 + 1 : 1> TempStorage;
    TempStorage *__storage;

    static __device__ int __place(int i, bool is_striped) {
        return is_striped ? i * Threads + __rank() : __rank() * Count + i;
    }

    __device__ void __exchange(T (&items)[Count], bool are_striped) {
        auto slot = [&](int place) -> T & { return (*__storage)[place + place / 32]; };
        for (int i = 0; i < Count; i++) slot(__place(i, are_striped)) = items[i];
        __syncthreads();
        for (int i = 0; i < Count; i++) items[i] = slot(__place(i, !are_striped));
    }
};

template <typename T, int X, int Count, BlockLoadAlgorithm Way = BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1>
struct BlockLoad : __Tile<T, X * Y * Z, Count, Way> {
    typedef __Tile<T, X * Y * Z, Count, Way> __Base;
    __device__ BlockLoad(typename __Base::TempStorage &storage) : __Base{&storage} {}

    template <typename I>
    __device__ void Load(I from, T (&items)[Count], int valid = X * Y * Z * Count) {
        for (int i = 0; i < Count; i++)
            if (int place = __Base::__place(i, __Base::__IS_STRIPED); place < valid)
                items[i] = __primitives::item(from, place);
        if constexpr (__Base::__TRANSPOSES) this->__exchange(items, true);
    }

    template <typename I> __device__ void Load(I from, T (&items)[Count], int valid, T otherwise) {
        for (T &item : items) item = otherwise;
        Load(from, items, valid);
    }
};

template <typename T, int X, int Count, BlockStoreAlgorithm Way = BLOCK_STORE_DIRECT, int Y = 1,
          int Z = 1>
struct BlockStore : __Tile<T, X * Y * Z, Count, Way> {
    typedef __Tile<T, X * Y * Z, Count, Way> __Base;
    __device__ BlockStore(typename __Base::TempStorage &storage) : __Base{&storage} {}

    template <typename O>
    __device__ void Store(O to, T (&items)[Count], int valid = X * Y * Z * Count) {
        if constexpr (__Base::__TRANSPOSES) this->__exchange(items, false);
        for (int i = 0; i < Count; i++)
            if (int place = __Base::__place(i, __Base::__IS_STRIPED); place < valid)
                __primitives::item(to, place) = items[i];
    }
};
}
