// <array> and <vector>. Their iterators are pointers, so every access is checked as any other is.

#define SEQUENCE(CONSTEXPR, items, count) \
    typedef T value_type, *iterator, &reference; \
    typedef const T *const_iterator, &const_reference; \
    typedef size_t size_type; \
    ACCESSORS(CONSTEXPR, , items, count) ACCESSORS(CONSTEXPR, const, items, count) \
    CONSTEXPR const T *cbegin() const { return items; } \
    CONSTEXPR const T *cend() const { return items + count; } \
    CONSTEXPR size_t size() const { return count; } \
    CONSTEXPR bool empty() const { return count == 0; }
#define ACCESSORS(CONSTEXPR, CONST, items, count) \
    CONSTEXPR CONST T &operator[](size_t index) CONST { return items[index]; } \
    CONST T &at(size_t index) CONST { if (index >= count) throw; return items[index]; } \
    CONSTEXPR CONST T &front() CONST { return items[0]; } \
    CONSTEXPR CONST T &back() CONST { return items[count - 1]; } \
    CONSTEXPR CONST T *data() CONST { return items; } \
    CONSTEXPR CONST T *begin() CONST { return items; } \
    CONSTEXPR CONST T *end() CONST { return items + count; } \
    reverse_iterator<CONST T> rbegin() CONST { return {end()}; } \
    reverse_iterator<CONST T> rend() CONST { return {begin()}; }

namespace std {
template <typename T> struct reverse_iterator {
    T *__after;
    T &operator*() const { return __after[-1]; }
    T *operator->() const { return __after - 1; }
    reverse_iterator &operator++() { --__after; return *this; }
    reverse_iterator operator++(int) { return {__after--}; }
    reverse_iterator &operator--() { ++__after; return *this; }
    reverse_iterator operator+(long by) const { return {__after - by}; }
    reverse_iterator operator-(long by) const { return {__after + by}; }
    long operator-(reverse_iterator other) const { return other.__after - __after; }
    T &operator[](long index) const { return __after[-1 - index]; }
    bool operator==(reverse_iterator other) const { return __after == other.__after; }
    bool operator!=(reverse_iterator other) const { return __after != other.__after; }
};

template <typename T, size_t N> struct array {
    T __items[N];
    SEQUENCE(constexpr, __items, N)
    constexpr void fill(const T &value) { for (T &item : __items) item = value; }
    bool operator==(const array &other) const { return std::equal(begin(), end(), other.begin()); }
    bool operator!=(const array &other) const { return !(*this == other); }
};

template <typename T> struct vector {
    T *__items = nullptr;
    size_t __count = 0, __room = 0;
    SEQUENCE(, __items, __count)

    vector() {}
    explicit vector(size_t count) { resize(count); }
    vector(size_t count, const T &value) { resize(count, value); }
    template <typename I, typename = decltype(*declval<I>())> vector(I first, I last) { insert(end(), first, last); }
    vector(initializer_list<T> all) { __append(all.begin(), all.size()); }
    vector(const vector &other) { __append(other.__items, other.__count); }
    vector(vector &&other) { swap(other); }
    ~vector() { clear(); free(__items); }
    vector &operator=(vector other) { swap(other); return *this; }
    void swap(vector &other) { std::swap(__items, other.__items); std::swap(__count, other.__count); std::swap(__room, other.__room); }
    bool operator==(const vector &other) const { return __count == other.__count && std::equal(begin(), end(), other.begin()); }
    bool operator!=(const vector &other) const { return !(*this == other); }

    size_t capacity() const { return __room; }
    void shrink_to_fit() { free(__move_to(__count)); }
    void reserve(size_t room) { if (room > __room) free(__move_to(room)); }
    void clear() { __shrink(0); }
    void pop_back() { __shrink(__count - 1); }
    void resize(size_t count) {
        if (count <= __count) return __shrink(count);
        free(__make_room(count - __count));
        if constexpr (is_arithmetic_v<T>) memset(end(), 0, (count - __count) * sizeof(T)); else __zero_each(end(), count - __count);
        __count = count;
    }
    void resize(size_t count, T value) {
        if (count <= __count) return __shrink(count);
        free(__make_room(count - __count));
        for (T *at = end(), *last = __items + count; at != last; at++) new (at) T(value);
        __count = count;
    }
    void assign(size_t count, const T &value) { *this = vector(count, value); }
    template <typename U> void assign(U *first, U *last) { *this = vector(first, last); }
    void push_back(T value) {
        if (__count == __room) free(__make_room(1));
        new (__items + __count++) T(std::move(value));
    }
    template <typename... Arguments> T &emplace_back(Arguments &&...arguments) {
        // An argument may be one of the old items, so those are freed last.
        T *old = __make_room(1);
        new (end()) T(std::forward<Arguments>(arguments)...);
        free(old);
        return __items[__count++];
    }
    template <typename I, typename = decltype(*declval<I>())> T *insert(const T *at, I first, I last) {
        size_t index = at - __items, before = __count, more = 0;
        for (I counted = first; counted != last; ++counted) more++;
        T *old = __make_room(more);
        for (; first != last; ++first) new (__items + __count++) T(*first);
        free(old);
        if (index < before) { std::reverse(__items + index, __items + before); std::reverse(__items + before, end()); std::reverse(__items + index, end()); }
        return __items + index;
    }
    T *insert(const T *at, size_t count, const T &value) { vector all(count, value); return insert(at, all.begin(), all.end()); }
    T *insert(const T *at, initializer_list<T> all) { return insert(at, all.begin(), all.end()); }
    T *insert(const T *at, T value) { return insert(at, &value, &value + 1); }
    T *erase(const T *first, const T *last) {
        T *to = (T *)first;
        for (T *from = (T *)last; first != last && from != end();) *to++ = std::move(*from++);
        __shrink(__count - (last - first));
        return (T *)first;
    }
    T *erase(const T *at) { return erase(at, at + 1); }

    void __shrink(size_t count) {
        if constexpr (!is_arithmetic_v<T>) for (size_t i = count; i < __count; i++) __items[i].~T();
        __count = count;
    }
    void __append(const T *first, size_t count) {
        free(__make_room(count));
        if constexpr (is_arithmetic_v<T>) memcpy(end(), first, count * sizeof(T)); else __copy_each(end(), count, first);
        __count += count;
    }
    // These give the old storage, for the caller to free.
    T *__make_room(size_t more) { return __count + more > __room ? __move_to(__count + std::max(__count, more)) : nullptr; }
    T *__move_to(size_t room) {
        T *old = __items;
        __items = (T *)memcpy(malloc(room * sizeof(T)), old, __count * sizeof(T));
        __room = room;
        return old;
    }
};
}
