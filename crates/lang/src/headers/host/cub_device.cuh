// CUB's algorithms for the whole GPU. Given no storage, each only says how much it needs.

namespace cub {
using __primitives::item;
using __primitives::Value;

template <typename Key, typename T> struct KeyValuePair {
    Key key;
    T value;
};

// Defines a kernel and the function that launches it. Each family of algorithms has its own kernel,
// so that a launch has the family's name.
#define KERNEL(name) \
    template <typename Work> __global__ void __##name(Work work) { work(); } \
    template <typename Work> \
    cudaError_t __run_##name(void *storage, size_t &bytes, size_t needed, size_t moved, \
                             cudaStream_t stream, Work work) { \
        if (!storage) return bytes = max(needed, 1ul), cudaSuccess; \
        if (bytes < needed) return cudaErrorInvalidValue; \
        __library_work(moved); \
        __##name<<<1, __primitives::THREADS, 0, stream>>>(work); \
        return cudaPeekAtLastError(); \
    }

KERNEL(DeviceReduce)
KERNEL(DeviceScan)
KERNEL(DeviceRadixSort)
KERNEL(DeviceSelect)
#undef KERNEL

struct DeviceReduce {
    template <typename T, typename Get, typename O, typename Op>
    static cudaError_t __reduce(void *storage, size_t &bytes, Get get, size_t item_bytes, O out,
                                long count, Op op, T first, cudaStream_t stream) {
        return __run_DeviceReduce(storage, bytes, __primitives::THREADS * sizeof(T),
                                  count * item_bytes, stream, [=] __device__() {
            T total = count > 0 ? T(op(first, __primitives::reduce(count, get, op, (T *)storage)))
                                : first;
            if (threadIdx.x == 0) item(out, 0) = total;
        });
    }

    template <typename I, typename O, typename Op, typename T>
    static cudaError_t Reduce(void *storage, size_t &bytes, I in, O out, long count, Op op, T first,
                              cudaStream_t stream = 0) {
        typedef std::decay_t<decltype(op(first, std::declval<Value<I>>()))> Total;
        return __reduce<Total>(storage, bytes, [=] BOTH(long i) { return Total(item(in, i)); },
                               sizeof(Value<I>), out, count, op, Total(first), stream);
    }

#define REDUCTION(name, first) \
    template <typename I, typename O> \
    static cudaError_t name(void *storage, size_t &bytes, I in, O out, long count, \
                            cudaStream_t stream = 0) { \
        return Reduce(storage, bytes, in, out, count, cub::name(), first, stream); \
    }

    REDUCTION(Sum, Value<O>())
    REDUCTION(Max, std::numeric_limits<Value<I>>::lowest())
    REDUCTION(Min, std::numeric_limits<Value<I>>::max())
#undef REDUCTION

#define EXTREME(name, is_better, worst) \
    template <typename I, typename O> \
    static cudaError_t name(void *storage, size_t &bytes, I in, O out, long count, \
                            cudaStream_t stream = 0) { \
        typedef Value<O> Pair; \
        auto better = [] BOTH(Pair a, Pair b) { \
            return b.value is_better a.value || b.value == a.value && b.key < a.key ? b : a; \
        }; \
        Pair none = {1, std::numeric_limits<Value<I>>::worst()}; \
        return __reduce<Pair>(storage, bytes, [=] BOTH(long i) { \
            return Pair{(int)i, item(in, i)}; \
        }, sizeof(Value<I>), out, count, better, none, stream); \
    }

    EXTREME(ArgMax, >, lowest)
    EXTREME(ArgMin, <, max)
#undef EXTREME
};

struct DeviceScan {
    template <typename T, typename I, typename Op, typename Put>
    static cudaError_t __scan(void *storage, size_t &bytes, I in, Op op, Put put, long count,
                              cudaStream_t stream) {
        return __run_DeviceScan(storage, bytes, __primitives::THREADS * sizeof(T),
                                2 * count * sizeof(T), stream, [=] __device__() {
            __primitives::scan(count, [=] BOTH(long i) { return T(item(in, i)); }, op, put,
                               (T *)storage);
        });
    }

    template <typename I, typename O, typename Op>
    static cudaError_t InclusiveScan(void *storage, size_t &bytes, I in, O out, Op op, long count,
                                     cudaStream_t stream = 0) {
        typedef std::decay_t<decltype(op(std::declval<Value<I>>(), std::declval<Value<I>>()))> T;
        return __scan<T>(storage, bytes, in, op, [=] BOTH(long i, T before, T through) {
            item(out, i) = through;
        }, count, stream);
    }

    template <typename I, typename O, typename Op, typename First>
    static cudaError_t ExclusiveScan(void *storage, size_t &bytes, I in, O out, Op op, First first,
                                     long count, cudaStream_t stream = 0) {
        typedef std::decay_t<decltype(op(first, std::declval<Value<I>>()))> T;
        return __scan<T>(storage, bytes, in, op, [=] BOTH(long i, T before, T through) mutable {
            item(out, i) = i ? T(op(first, before)) : T(first);
        }, count, stream);
    }

#define SUM(name, scan, ...) \
    template <typename I, typename O> \
    static cudaError_t name(void *storage, size_t &bytes, I in, O *out, long count, \
                            cudaStream_t stream = 0) { \
        return scan(storage, bytes, in, out, __VA_ARGS__, count, stream); \
    } \
    template <typename I, typename O, typename = typename O::value_type> \
    static cudaError_t name(void *storage, size_t &bytes, I in, O out, long count, \
                            cudaStream_t stream = 0) { \
        return scan(storage, bytes, in, out, __VA_ARGS__, count, stream); \
    } \
    template <typename I> \
    static cudaError_t name(void *storage, size_t &bytes, I in, long count, \
                            cudaStream_t stream = 0) { \
        return scan(storage, bytes, in, in, __VA_ARGS__, count, stream); \
    }

    SUM(InclusiveSum, InclusiveScan, Sum())
    SUM(ExclusiveSum, ExclusiveScan, Sum(), Value<I>())
#undef SUM
};

struct DeviceSelect {
    template <typename I, typename O, typename N, typename Keeps>
    static cudaError_t __select(void *storage, size_t &bytes, I in, O out, N kept, long count,
                                Keeps keeps, cudaStream_t stream) {
        return __run_DeviceSelect(storage, bytes, __primitives::THREADS * sizeof(long),
                                  2 * count * sizeof(Value<I>), stream, [=] __device__() {
            if (count == 0 && threadIdx.x == 0) item(kept, 0) = 0;
            __primitives::scan(count, keeps, Sum(), [=] BOTH(long i, long before, long through) {
                if (through > (i ? before : 0)) item(out, through - 1) = item(in, i);
                if (i == count - 1) item(kept, 0) = through;
            }, (long *)storage);
        });
    }

    template <typename I, typename O, typename N, typename Test>
    static cudaError_t If(void *storage, size_t &bytes, I in, O out, N kept, long count, Test test,
                          cudaStream_t stream = 0) {
        return __select(storage, bytes, in, out, kept, count,
                        [=] BOTH(long i) mutable { return (bool)test(item(in, i)); }, stream);
    }

    template <typename I, typename F, typename O, typename N>
    static cudaError_t Flagged(void *storage, size_t &bytes, I in, F flags, O out, N kept,
                               long count, cudaStream_t stream = 0) {
        return __select(storage, bytes, in, out, kept, count,
                        [=] BOTH(long i) { return (bool)item(flags, i); }, stream);
    }
};

struct DeviceRadixSort {
    template <bool Descends, typename Key, typename T>
    static cudaError_t __sort(void *storage, size_t &bytes, const Key *keys, Key *sorted_keys,
                              const T *values, T *sorted_values, long count, int first_bit,
                              int end_bit, cudaStream_t stream) {
        typedef __primitives::Entry<Key> Entry;
        auto digits = [=] BOTH(Key key) {
            if constexpr (std::is_integral_v<Key>)
                return end_bit - first_bit == 8 * sizeof(Key)
                           ? key
                           : Key(key >> first_bit & (1ull << (end_bit - first_bit)) - 1);
            else return key;
        };
        auto is_less = [=] BOTH(Key a, Key b) {
            return Descends ? digits(b) < digits(a) : digits(a) < digits(b);
        };
        size_t moved = __primitives::sorted_bytes(count, sizeof(Key), values ? sizeof(T) : 0);
        return __run_DeviceRadixSort(storage, bytes, 2 * count * sizeof(Entry), moved, stream,
                                     [=] __device__() {
            Entry *sorted = __primitives::sort(count, keys, is_less, (Entry *)storage);
            for (long i = threadIdx.x; i < count; i += __primitives::THREADS) {
                sorted_keys[i] = sorted[i].key;
                if (values) sorted_values[i] = values[sorted[i].origin];
            }
        });
    }

#define SORTS(suffix, descends) \
    template <typename Key> \
    static cudaError_t SortKeys##suffix(void *storage, size_t &bytes, const Key *keys, \
                                        Key *sortedKeys, long count, int firstBit = 0, \
                                        int endBit = 8 * sizeof(Key), cudaStream_t stream = 0) { \
        return __sort<descends, Key, char>(storage, bytes, keys, sortedKeys, nullptr, nullptr, \
                                           count, firstBit, endBit, stream); \
    } \
    template <typename Key, typename T> \
    static cudaError_t SortPairs##suffix(void *storage, size_t &bytes, const Key *keys, \
                                         Key *sortedKeys, const T *values, T *sortedValues, \
                                         long count, int firstBit = 0, \
                                         int endBit = 8 * sizeof(Key), cudaStream_t stream = 0) { \
        return __sort<descends>(storage, bytes, keys, sortedKeys, values, sortedValues, count, \
                                firstBit, endBit, stream); \
    }

    SORTS(, false)
    SORTS(Descending, true)
#undef SORTS
};
}
