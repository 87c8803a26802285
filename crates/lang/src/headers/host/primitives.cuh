// The building blocks of the kernels that Thrust, CUB and cuBLAS launch.
//
// Sums, scans and sorts each run in one block, so that a call is one launch. Their time is not that
// of these kernels, but an estimate from `__library_work`.

namespace __primitives {
constexpr int THREADS = 1024;

// Gives element `i` as a kernel sees it. Thrust's own iterators have an `__at` for that.
template <typename T> constexpr T &item(T *at, long i) { return at[i]; }

template <typename I> constexpr auto item(I at, long i) -> decltype(at.__at(i)) {
    return at.__at(i);
}

template <typename I> struct Traits { typedef typename I::value_type Value; };
template <typename T> struct Traits<T *> { typedef std::remove_cv_t<T> Value; };
template <typename I> using Value = typename Traits<I>::Value;

struct Scratch {
    void *bytes = nullptr;
    explicit Scratch(size_t count) { cudaMalloc(&bytes, count); }
    ~Scratch() { cudaFree(bytes); }
};

// Combines `get(0)` to `get(count - 1)` in any order, and gives every thread the result. `count`
// must be at least one, and `partial` must have room for THREADS values.
template <typename T, typename Get, typename Op>
__device__ T reduce(long count, Get get, Op op, T *partial) {
    int own = threadIdx.x;
    if (own < count) {
        T sum = get(own);
        for (long i = own + THREADS; i < count; i += THREADS) sum = op(sum, T(get(i)));
        partial[own] = sum;
    }
    for (int distance = THREADS / 2; distance > 0; distance /= 2) {
        __syncthreads();
        if (own < distance && own + distance < count)
            partial[own] = op(T(partial[own]), T(partial[own + distance]));
    }
    __syncthreads();
    return partial[0];
}

// Calls `put(i, before, through)` with the sums up to and through each element. The first has
// nothing before it, and gets itself for both. `put` may overwrite element i. `totals` has room for
// THREADS.
template <typename T, typename Get, typename Op, typename Put>
__device__ void scan(long count, Get get, Op op, Put put, T *totals) {
    int own = threadIdx.x;
    long share = (count + THREADS - 1) / THREADS, first = own * share,
         last = min(first + share, count);
    if (first < last) {
        T sum = get(first);
        for (long i = first + 1; i < last; i++) sum = op(sum, T(get(i)));
        totals[own] = sum;
    }
    __syncthreads();
    for (int thread = 1; own == 0 && thread * share < count; thread++)
        totals[thread] = op(T(totals[thread - 1]), T(totals[thread]));
    __syncthreads();
    if (first >= last) return;
    T before = own ? totals[own - 1] : T(get(0));
    for (long i = first; i < last; i++) {
        T through = i ? T(op(before, T(get(i)))) : before;
        put(i, before, through);
        before = through;
    }
}

// A key, and where it was before the sort.
template <typename Key> struct Entry {
    Key key;
    int origin;
};

// Writes outputs `first` to `last` of the merge of two neighbouring runs. Of equal keys, the left
// run's come first.
template <typename Key, typename Less>
__device__ void merge_part(Entry<Key> *left, long left_count, long right_count, Entry<Key> *to,
                           long first, long last, Less is_less) {
    Entry<Key> *right = left + left_count;
    long from_left = max(first - right_count, 0L);
    for (long most = min(first, left_count); from_left < most;) {
        long middle = (from_left + most) / 2;
        if (is_less(right[first - 1 - middle].key, left[middle].key)) most = middle;
        else from_left = middle + 1;
    }
    for (long i = first; i < last; i++) {
        long from_right = i - from_left;
        bool takes_left =
            from_left < left_count &&
            (from_right == right_count || !is_less(right[from_right].key, left[from_left].key));
        to[i] = *(takes_left ? left + from_left : right + from_right);
        from_left += takes_left;
    }
}

// A stable sort. `entries` has room for twice `count`, and this gives the half that has the result.
template <typename Key, typename Keys, typename Less>
__device__ Entry<Key> *sort(long count, Keys keys, Less is_less, Entry<Key> *entries) {
    Entry<Key> *from = entries, *to = entries + count;
    long share = (count + THREADS - 1) / THREADS, end = min((threadIdx.x + 1) * share, count);
    for (long i = threadIdx.x; i < count; i += THREADS) from[i] = {Key(item(keys, i)), (int)i};
    for (long width = 1; width < count; width *= 2) {
        __syncthreads();
        for (long first = threadIdx.x * share, last; first < end; first = last) {
            long start = first & -2 * width, left_count = min(width, count - start);
            last = min(start + 2 * width, end);
            merge_part(from + start, left_count, min(width, count - start - left_count), to + start,
                       first - start, last - start, is_less);
        }
        Entry<Key> *merged = to;
        to = from;
        from = merged;
    }
    __syncthreads();
    return from;
}

// A radix sort reads and writes everything once for each byte of the key.
size_t sorted_bytes(long count, size_t key_bytes, size_t value_bytes) {
    return 2 * count * (key_bytes + value_bytes) * min(key_bytes, 8ul);
}

#define OPERATION(name, Result, result) \
    template <typename T = void> struct name { \
        BOTH constexpr Result operator()(const T &a, const T &b) const { return result; } \
    }; \
    template <> struct name<void> { \
        template <typename A, typename B> \
        BOTH constexpr auto operator()(const A &a, const B &b) const { \
            return result; \
        } \
    };

namespace operations {
OPERATION(plus, T, a + b)
OPERATION(minus, T, a - b)
OPERATION(multiplies, T, a * b)
OPERATION(divides, T, a / b)
OPERATION(modulus, T, a % b)
OPERATION(bit_and, T, a & b)
OPERATION(bit_or, T, a | b)
OPERATION(bit_xor, T, a ^ b)
OPERATION(maximum, T, a < b ? b : a)
OPERATION(minimum, T, b < a ? b : a)
OPERATION(less, bool, a < b)
OPERATION(less_equal, bool, a <= b)
OPERATION(greater, bool, a > b)
OPERATION(greater_equal, bool, a >= b)
OPERATION(equal_to, bool, a == b)
OPERATION(not_equal_to, bool, a != b)
OPERATION(logical_and, bool, a && b)
OPERATION(logical_or, bool, a || b)

template <typename T> struct negate {
    BOTH constexpr T operator()(const T &a) const { return -a; }
};

template <typename T> struct logical_not {
    BOTH constexpr bool operator()(const T &a) const { return !a; }
};
}

#undef OPERATION
}

namespace cuda {
using __primitives::operations::maximum;
using __primitives::operations::minimum;
namespace std { using namespace __primitives::operations; }
}
