// Thrust's everyday algorithms. Each is written once, over four steps that both the host and the
// GPU have: a loop over elements, a reduction, a scan and a sort.

namespace thrust {
template <bool OnDevice> struct __Policy {
    cudaStream_t __stream;
    bool __skips_waits;
    __Policy on(cudaStream_t stream) const { return {stream, __skips_waits}; }
};

constexpr __Policy<false> host = {}, seq = {};
constexpr __Policy<true> device = {};
namespace cuda { constexpr __Policy<true> par = {}, par_nosync = {nullptr, true}; }

// Room for some objects on the side that an algorithm runs on.
template <typename T, bool OnDevice> struct __Spare {
    T *items;

    explicit __Spare(long count) {
        if (OnDevice) cudaMalloc(&items, count * sizeof(T));
        else items = (T *)malloc(count * sizeof(T));
    }

    ~__Spare() {
        if (OnDevice) cudaFree(items);
        else free(items);
    }
};

template <typename T> T __fetch(__Policy<true> policy, const T *place) {
    alignas(alignof(T)) char bytes[sizeof(T)];
    cudaMemcpyAsync(bytes, place, sizeof(T), cudaMemcpyDeviceToHost, policy.__stream);
    return *(T *)bytes;
}

template <typename T> T __fetch(__Policy<false> policy, const T *place) { return *place; }

// The first step calls `each(i)` for every i.
#define ELEMENTWISE(name) \
    template <typename Each> __global__ void __##name(long count, Each each) { \
        long i = (long)blockIdx.x * blockDim.x + threadIdx.x; \
        if (i < count) each(i); \
    } \
    template <typename Each> void __run_##name(__Policy<true> policy, long count, Each each) { \
        if (count <= 0) return; \
        __##name<<<(count + 255) / 256, 256, 0, policy.__stream>>>(count, each); \
        if (!policy.__skips_waits) cudaStreamSynchronize(policy.__stream); \
    } \
    template <typename Each> void __run_##name(__Policy<false> policy, long count, Each each) { \
        for (long i = 0; i < count; i++) each(i); \
    }

ELEMENTWISE(for_each)
ELEMENTWISE(transform)
ELEMENTWISE(fill)
ELEMENTWISE(copy)
ELEMENTWISE(tabulate)
#undef ELEMENTWISE

// The other three steps use `__primitives` on the GPU, and ordinary code on the host.
template <typename T, typename Get, typename Op>
__global__ void __reduce(long count, Get get, Op op, T first, T *partial) {
    T total = __primitives::reduce(count, get, op, partial);
    if (threadIdx.x == 0) partial[__primitives::THREADS] = op(first, total);
}

template <bool D, typename T, typename Get, typename Op>
T __run_reduce(__Policy<D> policy, long count, size_t item_bytes, Get get, T sum, Op op) {
    if constexpr (D) {
        if (count <= 0) return sum;
        __Spare<T, D> partial(__primitives::THREADS + 1);
        __library_work(count * item_bytes);
        __reduce<<<1, __primitives::THREADS, 0, policy.__stream>>>(count, get, op, sum,
                                                                   partial.items);
        return __fetch(policy, partial.items + __primitives::THREADS);
    } else {
        for (long i = 0; i < count; i++) sum = op(sum, T(get(i)));
        return sum;
    }
}

template <typename T, typename Get, typename Op, typename Put>
__global__ void __scan(long count, Get get, Op op, Put put, T *totals) {
    __primitives::scan(count, get, op, put, totals);
}

template <typename T, bool D, typename Get, typename Op, typename Put>
void __run_scan(__Policy<D> policy, long count, Get get, Op op, Put put) {
    if (count <= 0) return;
    if constexpr (D) {
        __Spare<T, D> totals(__primitives::THREADS);
        __library_work(2 * count * sizeof(T));
        __scan<<<1, __primitives::THREADS, 0, policy.__stream>>>(count, get, op, put, totals.items);
    } else {
        T before = get(0);
        for (long i = 0; i < count; i++) {
            T through = i ? T(op(before, T(get(i)))) : before;
            put(i, before, through);
            before = through;
        }
    }
}

template <typename Key, typename T, typename I, typename V, typename Less>
__global__ void __sort(long count, I keys, V values, Less is_less,
                       __primitives::Entry<Key> *entries, T *moved) {
    __primitives::Entry<Key> *sorted = __primitives::sort(count, keys, is_less, entries);
    for (long i = threadIdx.x; i < count; i += __primitives::THREADS)
        moved[i] = item(values, sorted[i].origin);
    __syncthreads();
    for (long i = threadIdx.x; i < count; i += __primitives::THREADS) {
        item(keys, i) = sorted[i].key;
        item(values, i) = moved[i];
    }
}

template <bool D, typename I, typename V, typename Less>
void __run_sort(__Policy<D> policy, long count, I keys, V values, Less is_less) {
    typedef __primitives::Entry<Value<I>> Entry;
    if (count <= 1) return;
    if constexpr (D) {
        __Spare<Entry, D> entries(2 * count);
        __Spare<Value<V>, D> moved(count);
        __library_work(__primitives::sorted_bytes(
            count, sizeof(Value<I>), std::is_same_v<V, discard_iterator<>> ? 0 : sizeof(Value<V>)));
        __sort<<<1, __primitives::THREADS, 0, policy.__stream>>>(count, keys, values, is_less,
                                                                 entries.items, moved.items);
    } else {
        typedef std::pair<Value<I>, Value<V>> Both;
        std::vector<Both> all;
        for (long i = 0; i < count; i++)
            all.push_back(Both(Value<I>(item(keys, i)), Value<V>(item(values, i))));
        std::stable_sort(all.begin(), all.end(),
                         [&](const Both &a, const Both &b) { return is_less(a.first, b.first); });
        for (long i = 0; i < count; i++)
            item(keys, i) = all[i].first, item(values, i) = all[i].second;
    }
}

// Copies the elements for which `keeps(i)` holds, in order, and counts them. `to` may be `from`.
template <bool D, typename I, typename O, typename Keeps>
long __select(__Policy<D> policy, long count, I from, O to, Keeps keeps) {
    if (count <= 0) return 0;
    __Spare<Value<I>, D> spare(count);
    __Spare<long, D> total(1);
    Value<I> *kept = spare.items;
    long *kept_count = total.items;
    __run_scan<long>(policy, count, keeps, plus<long>(),
                     [=] BOTH(long i, long before, long through) {
        if (through > (i ? before : 0)) new (kept + through - 1) Value<I>(item(from, i));
        if (i == count - 1) *kept_count = through;
    });
    long result = __fetch(policy, kept_count);
    __run_copy(policy, result, [=] BOTH(long i) { item(to, i) = kept[i]; });
    return result;
}

// Gives the first i for which `holds(i)` is true, or else `count`.
template <bool D, typename Holds>
long __first_index(__Policy<D> policy, long count, size_t item_bytes, Holds holds) {
    return __run_reduce(policy, count, item_bytes, [=] BOTH(long i) mutable {
        return holds(i) ? i : count;
    }, count, minimum<long>());
}

// A sum within a run of equal keys, with how many runs have begun.
template <typename T> struct __InRun {
    long runs;
    T sum;
};

template <typename T, bool D, typename K, typename I, typename Same, typename Op, typename Put>
void __scan_runs(__Policy<D> policy, long count, K keys, I values, Same is_same, Op op, Put put) {
    auto get = [=] BOTH(long i) mutable {
        return __InRun<T>{i == 0 || !is_same(item(keys, i - 1), item(keys, i)), T(item(values, i))};
    };
    auto join = [=] BOTH(__InRun<T> a, __InRun<T> b) mutable {
        return __InRun<T>{a.runs + b.runs, b.runs ? b.sum : T(op(a.sum, b.sum))};
    };
    __run_scan<__InRun<T>>(policy, count, get, join, put);
}

// An algorithm is a template whose first parameter D tells whether it runs on the GPU.
#define ALGORITHM(...) template <bool D, __VA_ARGS__>
#define POLICY __Policy<D> policy
#define RANGE __Policy<D> policy, I first, I last

ALGORITHM(typename I, typename F)
I for_each(RANGE, F f) {
    __run_for_each(policy, last - first, [=] BOTH(long i) mutable { f(item(first, i)); });
    return last;
}

ALGORITHM(typename I, typename F)
I for_each_n(POLICY, I first, long count, F f) {
    return thrust::for_each(policy, first, first + count, f);
}

ALGORITHM(typename I, typename T)
void fill(RANGE, T value) {
    __run_fill(policy, last - first, [=] BOTH(long i) { item(first, i) = value; });
}

ALGORITHM(typename I, typename T)
I fill_n(POLICY, I first, long count, T value) {
    thrust::fill(policy, first, first + count, value);
    return first + count;
}

ALGORITHM(typename I, typename F)
void generate(RANGE, F f) {
    __run_fill(policy, last - first, [=] BOTH(long i) mutable { item(first, i) = f(); });
}

ALGORITHM(typename I, typename F)
void tabulate(RANGE, F f) {
    __run_tabulate(policy, last - first, [=] BOTH(long i) mutable { item(first, i) = f(i); });
}

ALGORITHM(typename I, typename T = Value<I>)
void sequence(RANGE, T start = 0, T step = 1) {
    thrust::tabulate(policy, first, last, [=] BOTH(long i) { return start + step * (T)i; });
}

ALGORITHM(typename I, typename O, typename F)
O transform(RANGE, O to, F f) {
    __run_transform(policy, last - first,
                    [=] BOTH(long i) mutable { item(to, i) = f(item(first, i)); });
    return to + (last - first);
}

ALGORITHM(typename I, typename J, typename O, typename F)
O transform(RANGE, J other, O to, F f) {
    __run_transform(policy, last - first,
                    [=] BOTH(long i) mutable { item(to, i) = f(item(first, i), item(other, i)); });
    return to + (last - first);
}

ALGORITHM(typename I, typename S, typename O, typename F, typename Test)
O transform_if(RANGE, S stencil, O to, F f, Test test) {
    __run_transform(policy, last - first, [=] BOTH(long i) mutable {
        if (test(item(stencil, i))) item(to, i) = f(item(first, i));
    });
    return to + (last - first);
}

ALGORITHM(typename I, typename O, typename F, typename Test)
O transform_if(RANGE, O to, F f, Test test) {
    return thrust::transform_if(policy, first, last, first, to, f, test);
}

ALGORITHM(typename I, typename Test, typename T)
void replace_if(RANGE, Test test, T value) {
    thrust::transform_if(policy, first, last, first, [=] BOTH(Value<I>) { return value; }, test);
}

ALGORITHM(typename I, typename T)
void replace(RANGE, T old, T value) {
    thrust::replace_if(policy, first, last, [=] BOTH(Value<I> own) { return own == old; }, value);
}

ALGORITHM(typename I, typename O)
O copy(RANGE, O to) {
    __run_copy(policy, last - first, [=] BOTH(long i) { item(to, i) = item(first, i); });
    return to + (last - first);
}

ALGORITHM(typename I, typename O)
O copy_n(POLICY, I first, long count, O to) {
    return thrust::copy(policy, first, first + count, to);
}

ALGORITHM(typename I, typename J, typename O)
O gather(RANGE, J from, O to) {
    return thrust::copy_n(policy, make_permutation_iterator(from, first), last - first, to);
}

ALGORITHM(typename I, typename J, typename O)
void scatter(RANGE, J places, O to) {
    thrust::copy(policy, first, last, make_permutation_iterator(to, places));
}

ALGORITHM(typename I, typename J)
J swap_ranges(RANGE, J other) {
    __run_copy(policy, last - first, [=] BOTH(long i) {
        Value<I> kept = item(first, i);
        item(first, i) = item(other, i);
        item(other, i) = kept;
    });
    return other + (last - first);
}

ALGORITHM(typename I)
void reverse(RANGE) {
    thrust::swap_ranges(policy, first, first + (last - first) / 2,
                        thrust::make_reverse_iterator(last));
}

ALGORITHM(typename I, typename O, typename Op = minus<Value<I>>)
O adjacent_difference(RANGE, O to, Op op = {}) {
    __Spare<Value<I>, D> spare(last - first);
    Value<I> *old = spare.items;
    thrust::copy(policy, first, last, old);
    __run_transform(policy, last - first, [=] BOTH(long i) mutable {
        if (i) item(to, i) = op(old[i], old[i - 1]);
        else item(to, i) = old[i];
    });
    return to + (last - first);
}

ALGORITHM(typename I, typename F, typename T, typename Op)
T transform_reduce(RANGE, F f, T start, Op op) {
    return __run_reduce(policy, last - first, sizeof(Value<I>),
                        [=] BOTH(long i) mutable { return T(f(item(first, i))); }, start, op);
}

ALGORITHM(typename I, typename T = Value<I>, typename Op = plus<T>)
T reduce(RANGE, T start = T(), Op op = {}) {
    return __run_reduce(policy, last - first, sizeof(Value<I>),
                        [=] BOTH(long i) { return T(item(first, i)); }, start, op);
}

ALGORITHM(typename I, typename J, typename T, typename Op = plus<T>, typename F = multiplies<T>)
T inner_product(RANGE, J other, T start, Op op = {}, F f = {}) {
    return __run_reduce(policy, last - first, 2 * sizeof(T), [=] BOTH(long i) mutable {
        return T(f(item(first, i), item(other, i)));
    }, start, op);
}

ALGORITHM(typename I, typename Test)
long count_if(RANGE, Test test) {
    return __run_reduce(policy, last - first, sizeof(Value<I>), [=] BOTH(long i) mutable {
        return (bool)test(item(first, i));
    }, 0L, plus<long>());
}

ALGORITHM(typename I, typename T)
long count(RANGE, T value) {
    return thrust::count_if(policy, first, last, [=] BOTH(Value<I> own) { return own == value; });
}

ALGORITHM(typename I, typename Less = less<Value<I>>)
I min_element(RANGE, Less is_less = {}) {
    auto better = [=] BOTH(long i, long j) mutable {
        long early = i < j ? i : j, late = i < j ? j : i;
        return is_less(item(first, late), item(first, early)) ? late : early;
    };
    return first + __run_reduce(policy, last - first, sizeof(Value<I>),
                                [] BOTH(long i) { return i; }, 0L, better);
}

ALGORITHM(typename I, typename Less = less<Value<I>>)
I max_element(RANGE, Less is_less = {}) {
    return thrust::min_element(policy, first, last,
                               [=] BOTH(Value<I> a, Value<I> b) mutable { return is_less(b, a); });
}

ALGORITHM(typename I, typename Less = less<Value<I>>)
pair<I, I> minmax_element(RANGE, Less is_less = {}) {
    return pair<I, I>(thrust::min_element(policy, first, last, is_less),
                      thrust::max_element(policy, first, last, is_less));
}

ALGORITHM(typename I, typename Test)
I find_if(RANGE, Test test) {
    return first + __first_index(policy, last - first, sizeof(Value<I>),
                                 [=] BOTH(long i) mutable { return (bool)test(item(first, i)); });
}

ALGORITHM(typename I, typename T)
I find(RANGE, T value) {
    return thrust::find_if(policy, first, last, [=] BOTH(Value<I> own) { return own == value; });
}

ALGORITHM(typename I, typename Test)
bool any_of(RANGE, Test test) { return thrust::count_if(policy, first, last, test) > 0; }
ALGORITHM(typename I, typename Test)
bool none_of(RANGE, Test test) { return thrust::count_if(policy, first, last, test) == 0; }

ALGORITHM(typename I, typename Test)
bool all_of(RANGE, Test test) {
    return thrust::count_if(policy, first, last, test) == last - first;
}

ALGORITHM(typename I, typename J, typename Same = equal_to<>)
bool equal(RANGE, J other, Same is_same = {}) {
    return __first_index(policy, last - first, 2 * sizeof(Value<I>), [=] BOTH(long i) mutable {
        return !is_same(item(first, i), item(other, i));
    }) == last - first;
}

ALGORITHM(typename I, typename Less = less<Value<I>>)
bool is_sorted(RANGE, Less is_less = {}) {
    return first == last ||
           thrust::equal(policy, first + 1, last, first,
                         [=] BOTH(Value<I> a, Value<I> b) mutable { return !is_less(a, b); });
}

ALGORITHM(typename I, typename O, typename Op = plus<>)
O inclusive_scan(RANGE, O to, Op op = {}) {
    typedef Value<I> T;
    __run_scan<T>(policy, last - first, [=] BOTH(long i) { return T(item(first, i)); }, op,
                  [=] BOTH(long i, T before, T through) { item(to, i) = through; });
    return to + (last - first);
}

ALGORITHM(typename I, typename O, typename T = Value<I>, typename Op = plus<>)
O exclusive_scan(RANGE, O to, T start = T(), Op op = {}) {
    auto put = [=] BOTH(long i, T before, T through) mutable {
        item(to, i) = i ? T(op(start, before)) : start;
    };
    __run_scan<T>(policy, last - first, [=] BOTH(long i) { return T(item(first, i)); }, op, put);
    return to + (last - first);
}

ALGORITHM(typename I, typename O, typename F, typename Op)
O transform_inclusive_scan(RANGE, O to, F f, Op op) {
    return thrust::inclusive_scan(policy, make_transform_iterator(first, f),
                                  make_transform_iterator(last, f), to, op);
}

ALGORITHM(typename I, typename O, typename F, typename T, typename Op)
O transform_exclusive_scan(RANGE, O to, F f, T start, Op op) {
    return thrust::exclusive_scan(policy, make_transform_iterator(first, f),
                                  make_transform_iterator(last, f), to, start, op);
}

ALGORITHM(typename I, typename V, typename O, typename Same = equal_to<>, typename Op = plus<>)
O inclusive_scan_by_key(RANGE, V values, O to, Same is_same = {}, Op op = {}) {
    typedef __InRun<Value<V>> Sum;
    __scan_runs<Value<V>>(policy, last - first, first, values, is_same, op,
                          [=] BOTH(long i, Sum before, Sum through) { item(to, i) = through.sum; });
    return to + (last - first);
}

ALGORITHM(typename I, typename V, typename O, typename T = Value<V>, typename Same = equal_to<>,
          typename Op = plus<>)
O exclusive_scan_by_key(RANGE, V values, O to, T start = T(), Same is_same = {}, Op op = {}) {
    __scan_runs<T>(policy, last - first, first, values, is_same, op,
                   [=] BOTH(long i, __InRun<T> before, __InRun<T> through) mutable {
        item(to, i) = i && before.runs == through.runs ? T(op(start, before.sum)) : start;
    });
    return to + (last - first);
}

ALGORITHM(typename I, typename V, typename K, typename O, typename Same = equal_to<>,
          typename Op = plus<>)
pair<K, O> reduce_by_key(RANGE, V values, K keys, O to, Same is_same = {}, Op op = {}) {
    long count = last - first;
    __Spare<Value<V>, D> spare(count);
    Value<V> *sums = spare.items;
    thrust::inclusive_scan_by_key(policy, first, last, values, sums, is_same, op);
    __select(policy, count, sums, to, [=] BOTH(long i) mutable {
        return i == count - 1 || !is_same(item(first, i), item(first, i + 1));
    });
    K end = thrust::unique_copy(policy, first, last, keys, is_same);
    return pair<K, O>(end, to + (end - keys));
}

ALGORITHM(typename I, typename S, typename O, typename Test)
O copy_if(RANGE, S stencil, O to, Test test) {
    return to + __select(policy, last - first, first, to,
                         [=] BOTH(long i) mutable { return (bool)test(item(stencil, i)); });
}

ALGORITHM(typename I, typename O, typename Test)
O copy_if(RANGE, O to, Test test) { return thrust::copy_if(policy, first, last, first, to, test); }

ALGORITHM(typename I, typename O, typename Test)
O remove_copy_if(RANGE, O to, Test test) {
    return thrust::copy_if(policy, first, last, to,
                           [=] BOTH(Value<I> own) mutable { return !test(own); });
}

ALGORITHM(typename I, typename Test)
I remove_if(RANGE, Test test) { return thrust::remove_copy_if(policy, first, last, first, test); }

ALGORITHM(typename I, typename T)
I remove(RANGE, T value) {
    return thrust::remove_if(policy, first, last, [=] BOTH(Value<I> own) { return own == value; });
}

ALGORITHM(typename I, typename O, typename Same = equal_to<>)
O unique_copy(RANGE, O to, Same is_same = {}) {
    return to + __select(policy, last - first, first, to, [=] BOTH(long i) mutable {
        return i == 0 || !is_same(item(first, i - 1), item(first, i));
    });
}

ALGORITHM(typename I, typename Same = equal_to<>)
I unique(RANGE, Same is_same = {}) {
    return thrust::unique_copy(policy, first, last, first, is_same);
}

ALGORITHM(typename I, typename Test)
I stable_partition(RANGE, Test test) {
    __Spare<Value<I>, D> rest(last - first);
    Value<I> *end = thrust::remove_copy_if(policy, first, last, rest.items, test);
    I middle = thrust::copy_if(policy, first, last, first, test);
    thrust::copy(policy, rest.items, end, middle);
    return middle;
}

ALGORITHM(typename I, typename Test)
I partition(RANGE, Test test) { return thrust::stable_partition(policy, first, last, test); }

ALGORITHM(typename I, typename J, typename O, typename Less = less<Value<I>>)
O merge(RANGE, J other, J other_end, O to, Less is_less = {}) {
    O end = thrust::copy(policy, other, other_end, thrust::copy(policy, first, last, to));
    thrust::stable_sort(policy, to, end, is_less);
    return end;
}

#define SORTS(name) \
    ALGORITHM(typename I, typename Less = less<Value<I>>) \
    void name(RANGE, Less is_less = {}) { \
        __run_sort(policy, last - first, first, discard_iterator<>(), is_less); \
    } \
    ALGORITHM(typename I, typename V, typename Less = less<Value<I>>) \
    void name##_by_key(RANGE, V values, Less is_less = {}) { \
        __run_sort(policy, last - first, first, values, is_less); \
    }

SORTS(sort)
SORTS(stable_sort)
#undef SORTS

#define BOUND(name, is_before) \
    ALGORITHM(typename I, typename T, typename Less = less<>) \
    I name(RANGE, T value, Less is_less = {}) { \
        return first + thrust::count_if(policy, first, last, \
                                        [=] BOTH(Value<I> own) mutable { return is_before; }); \
    } \
    ALGORITHM(typename I, typename J, typename O, typename Less = less<>) \
    O name(RANGE, J values, J values_end, O to, Less is_less = {}) { \
        long count = last - first; \
        return thrust::transform(policy, values, values_end, to, \
                                 [=] BOTH(Value<J> value) mutable { \
            long low = 0; \
            for (long high = count; low < high;) { \
                long middle = (low + high) / 2; \
                Value<I> own = item(first, middle); \
                if (is_before) low = middle + 1; \
                else high = middle; \
            } \
            return low; \
        }); \
    }

BOUND(lower_bound, is_less(own, value))
BOUND(upper_bound, !is_less(value, own))
#undef BOUND
#undef ALGORITHM
#undef POLICY
#undef RANGE

// Without a policy, the iterators say where an algorithm runs.
template <typename T>
constexpr bool __is_policy = std::is_same_v<T, __Policy<true>> ||
                             std::is_same_v<T, __Policy<false>>;

#define BY_ITERATORS(name) \
    template <typename I, typename... Rest, typename = std::enable_if_t<!__is_policy<I>>> \
    auto name(I first, Rest... rest) { \
        return thrust::name(__Policy<__OfAll<I, Rest...>::place != __HOST>{}, first, rest...); \
    }

BY_ITERATORS(for_each)
BY_ITERATORS(for_each_n)
BY_ITERATORS(fill)
BY_ITERATORS(fill_n)
BY_ITERATORS(generate)
BY_ITERATORS(tabulate)
BY_ITERATORS(sequence)
BY_ITERATORS(transform)
BY_ITERATORS(transform_if)
BY_ITERATORS(replace)
BY_ITERATORS(replace_if)
BY_ITERATORS(gather)
BY_ITERATORS(scatter)
BY_ITERATORS(swap_ranges)
BY_ITERATORS(reverse)
BY_ITERATORS(adjacent_difference)
BY_ITERATORS(reduce)
BY_ITERATORS(transform_reduce)
BY_ITERATORS(inner_product)
BY_ITERATORS(count)
BY_ITERATORS(count_if)
BY_ITERATORS(min_element)
BY_ITERATORS(max_element)
BY_ITERATORS(minmax_element)
BY_ITERATORS(find)
BY_ITERATORS(find_if)
BY_ITERATORS(any_of)
BY_ITERATORS(none_of)
BY_ITERATORS(all_of)
BY_ITERATORS(equal)
BY_ITERATORS(is_sorted)
BY_ITERATORS(inclusive_scan)
BY_ITERATORS(exclusive_scan)
BY_ITERATORS(transform_inclusive_scan)
BY_ITERATORS(transform_exclusive_scan)
BY_ITERATORS(inclusive_scan_by_key)
BY_ITERATORS(exclusive_scan_by_key)
BY_ITERATORS(reduce_by_key)
BY_ITERATORS(copy_if)
BY_ITERATORS(remove_copy_if)
BY_ITERATORS(remove_if)
BY_ITERATORS(remove)
BY_ITERATORS(unique)
BY_ITERATORS(unique_copy)
BY_ITERATORS(stable_partition)
BY_ITERATORS(sort)
BY_ITERATORS(stable_sort)
BY_ITERATORS(sort_by_key)
BY_ITERATORS(stable_sort_by_key)
BY_ITERATORS(partition)
BY_ITERATORS(merge)
BY_ITERATORS(lower_bound)
BY_ITERATORS(upper_bound)
#undef BY_ITERATORS

// Only `copy` may cross from one side to the other.
template <typename I> struct __IsPlain : std::is_pointer<I> {};
template <typename T> struct __IsPlain<device_ptr<T>> : std::true_type {};
template <typename T> struct __IsPlain<universal_ptr<T>> : std::true_type {};
template <typename I> constexpr bool __is_plain = __IsPlain<I>::value;

template <typename I, typename O> constexpr bool __can_copy_bytes() {
    if constexpr (__is_plain<I> && __is_plain<O>)
        return std::is_same_v<Value<I>, Value<O>> && __OfAll<I, O>::place == __DEVICE;
    else
        return false;
}

template <typename I, typename O> O copy(I first, I last, O to) {
    long count = last - first;
    if constexpr (__can_copy_bytes<I, O>()) {
        cudaMemcpy(raw_pointer_cast(to), raw_pointer_cast(first), count * sizeof(Value<I>),
                   cudaMemcpyDefault);
        return to + count;
    } else if constexpr (__Of<O>::place == __DEVICE && __Of<I>::place != __HOST) {
        return thrust::copy(device, first, last, to);
    } else if constexpr (__Of<O>::place == __DEVICE) {
        std::vector<Value<O>> staged(first, last);
        if constexpr (__is_plain<O>) return thrust::copy(staged.data(), staged.data() + count, to);
        __Spare<Value<O>, true> sent(count);
        cudaMemcpy(sent.items, staged.data(), count * sizeof(Value<O>), cudaMemcpyHostToDevice);
        return thrust::copy_n(device, sent.items, count, to);
    } else if constexpr (__Of<I>::place == __DEVICE) {
        __Spare<Value<I>, false> staged(count);
        if constexpr (__is_plain<I>) {
            thrust::copy(first, last, staged.items);
        } else {
            __Spare<Value<I>, true> made(count);
            thrust::copy(device, first, last, made.items);
            cudaMemcpy(staged.items, made.items, count * sizeof(Value<I>), cudaMemcpyDeviceToHost);
        }
        return std::copy(staged.items, staged.items + count, to);
    } else {
        for (; first != last; ++first, ++to) *to = *first;
        return to;
    }
}

template <typename I, typename O> O copy_n(I first, long count, O to) {
    return thrust::copy(first, first + count, to);
}
}
