// Sorting. C++ leaves the order of equal elements open, and these steps give that of GCC's library.

namespace std {
template <typename I, typename T, typename Less>
void __merge_sort(I first, I last, T *spare, Less &is_less) {
    long half = (last - first) / 2;
    if (half == 0) return;
    I middle = first + half;
    __merge_sort(first, middle, spare, is_less);
    __merge_sort(middle, last, spare, is_less);
    for (long i = 0; i < half; i++) new (spare + i) T(std::move(first[i]));
    for (T *left = spare; left != spare + half; ++first)
        *first = std::move(middle != last && is_less(*middle, *left) ? *middle++ : *left++);
    __destroy_each(spare, half);
}

template <typename I, typename Less = less<>> void stable_sort(I first, I last, Less is_less = {}) {
    auto spare = (decay_t<decltype(*first)> *)malloc((last - first) / 2 * sizeof(*first));
    __merge_sort(first, last, spare, is_less);
    free(spare);
}

template <typename I, typename Less>
void __insertion_sort(I items, long from, long to, Less &is_less) {
    for (long next = from + 1; next < to; next++) {
        auto held = std::move(items[next]);
        long hole = next;
        for (; hole > from && is_less(held, items[hole - 1]); hole--)
            items[hole] = std::move(items[hole - 1]);
        items[hole] = std::move(held);
    }
}

// Puts `held` in a heap that has a hole: the hole sinks to the bottom, and then rises as far as it
// must.
template <typename I, typename T, typename Less>
void __fill_heap(I heap, long count, long hole, T &held, Less &is_less) {
    long top = hole;
    for (long child = 2 * hole + 1; child < count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < count && !is_less(heap[child + 1], heap[child])) child++;
        heap[hole] = std::move(heap[child]);
    }
    for (; hole > top && is_less(heap[(hole - 1) / 2], held); hole = (hole - 1) / 2)
        heap[hole] = std::move(heap[(hole - 1) / 2]);
    heap[hole] = std::move(held);
}

// Exchanges the largest of a heap for an element outside it.
template <typename I, typename Less>
void __replace_top(I heap, long count, long outside, Less &is_less) {
    auto held = std::move(heap[outside]);
    heap[outside] = std::move(heap[0]);
    __fill_heap(heap, count, 0, held, is_less);
}

// Makes the first `count` elements a heap of the smallest.
template <typename I, typename Less>
void __keep_smallest(I heap, long count, long all, Less &is_less) {
    for (long parent = count / 2 - 1; parent >= 0; parent--) {
        auto held = std::move(heap[parent]);
        __fill_heap(heap, count, parent, held, is_less);
    }
    for (long next = count; next < all; next++)
        if (is_less(heap[next], heap[0])) __replace_top(heap, count, next, is_less);
}

template <typename I, typename Less = less<>>
void partial_sort(I first, I middle, I last, Less is_less = {}) {
    __keep_smallest(first, middle - first, last - first, is_less);
    for (long count = middle - first - 1; count > 0; count--)
        __replace_top(first, count, count, is_less);
}

// Splits a range around the median of three of its elements, and tells where the upper part starts.
template <typename I, typename Less>
long __split_range(I items, long from, long to, Less &is_less) {
    long a = from + 1, b = from + (to - from) / 2, c = to - 1;
    long median = is_less(items[a], items[b]) ? (is_less(items[b], items[c]) ? b
                                                 : is_less(items[a], items[c]) ? c
                                                                               : a)
                                              : (is_less(items[a], items[c]) ? a
                                                 : is_less(items[b], items[c]) ? c
                                                                               : b);
    swap(items[from], items[median]);
    for (long low = from + 1, high = to - 1;; low++, high--) {
        while (is_less(items[low], items[from])) low++;
        while (is_less(items[from], items[high])) high--;
        if (low >= high) return low;
        swap(items[low], items[high]);
    }
}

int __allowed_splits(long count) { return count > 1 ? 2 + __allowed_splits(count / 2) : 0; }

// Sorts by splitting, but leaves runs of up to 16 elements unsorted, for the insertion sort.
template <typename I, typename Less>
void __roughly_sort(I items, long from, long to, int splits, Less &is_less) {
    while (to - from > 16) {
        if (splits-- == 0) return std::partial_sort(items + from, items + to, items + to, is_less);
        long cut = __split_range(items, from, to, is_less);
        __roughly_sort(items, cut, to, splits, is_less);
        to = cut;
    }
}

template <typename I, typename Less = less<>> void sort(I first, I last, Less is_less = {}) {
    __roughly_sort(first, 0, last - first, __allowed_splits(last - first), is_less);
    __insertion_sort(first, 0, last - first, is_less);
}

template <typename I, typename Less = less<>>
void nth_element(I first, I nth, I last, Less is_less = {}) {
    long from = 0, to = last - first, wanted = nth - first;
    if (wanted == to) return;
    for (int splits = __allowed_splits(to); to - from > 3; splits--) {
        if (splits == 0) {
            __keep_smallest(first + from, wanted + 1 - from, to - from, is_less);
            return swap(first[from], first[wanted]);
        }
        long cut = __split_range(first, from, to, is_less);
        if (cut <= wanted) from = cut;
        else to = cut;
    }
    __insertion_sort(first, from, to, is_less);
}
}
