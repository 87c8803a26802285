// What the checker calls for `new`, `delete`, range-based `for` and arrays of objects.

BOTH void *operator new(size_t bytes) asm("Malloc");
BOTH void *operator new[](size_t bytes) asm("Malloc");
BOTH void operator delete(void *pointer) asm("Free");
BOTH void operator delete[](void *pointer) asm("Free");
BOTH size_t __allocation_size(const void *pointer) asm("AllocationSize");

template <typename T> constexpr void __make_each(T *first, size_t count) {
    for (size_t i = 0; i < count; i++) new (first + i) T;
}

template <typename T> constexpr void __zero_each(T *first, size_t count) {
    for (size_t i = 0; i < count; i++) new (first + i) T();
}

template <typename T> constexpr void __copy_each(T *first, size_t count, const T *from) {
    for (size_t i = 0; i < count; i++) new (first + i) T(from[i]);
}

template <typename T> constexpr void __assign_each(T *first, size_t count, const T *from) {
    for (size_t i = 0; i < count; i++) first[i] = from[i];
}

template <typename T> constexpr void __destroy_each(T *first, size_t count) {
    while (count) first[--count].~T();
}

template <typename T> constexpr void __destroy_allocated(T *first) {
    __destroy_each(first, __allocation_size(first) / sizeof(T));
}

template <typename T, size_t N> constexpr T *__begin(T (&array)[N]) { return array; }
template <typename T, size_t N> constexpr T *__end(T (&array)[N]) { return array + N; }

template <typename Range> constexpr auto __begin(Range &range) -> decltype(range.begin()) {
    return range.begin();
}

template <typename Range> constexpr auto __end(Range &range) -> decltype(range.end()) {
    return range.end();
}

namespace std {
struct nothrow_t {};
constexpr nothrow_t nothrow = {};
}

BOTH void *operator new(size_t bytes, std::nothrow_t) { return malloc(bytes); }
BOTH void *operator new[](size_t bytes, std::nothrow_t) { return malloc(bytes); }

namespace std {
template <typename T> struct initializer_list {
    const T *__first;
    size_t __count;
    constexpr const T *begin() const { return __first; }
    constexpr const T *end() const { return __first + __count; }
    constexpr size_t size() const { return __count; }
};
}
