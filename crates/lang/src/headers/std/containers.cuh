// <array> and <vector>. Their iterators are pointers, so every access is checked as any other is.

// The members that `array`, `vector` and `string` share. `complaint` is the format of the message
// that `at` throws.
#define SEQUENCE(CONSTEXPR, items, count, complaint) \
    void __check(size_t index) const { \
        if (index >= count) __throw_out_of_range(complaint, index, count); \
    } \
    typedef T value_type, *iterator, &reference; \
    typedef const T *const_iterator, &const_reference; \
    typedef size_t size_type; \
    ACCESSORS(CONSTEXPR, , items, count) \
    ACCESSORS(CONSTEXPR, const, items, count) \
    CONSTEXPR const T *cbegin() const { return items; } \
    CONSTEXPR const T *cend() const { return items + count; } \
    CONSTEXPR size_t size() const { return count; } \
    CONSTEXPR bool empty() const { return count == 0; }

#define ACCESSORS(CONSTEXPR, CONST, items, count) \
    CONSTEXPR CONST T &operator[](size_t index) CONST { return items[index]; } \
    CONST T &at(size_t index) CONST { \
        __check(index); \
        return items[index]; \
    } \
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

    reverse_iterator &operator++() {
        --__after;
        return *this;
    }

    reverse_iterator operator++(int) { return {__after--}; }

    reverse_iterator &operator--() {
        ++__after;
        return *this;
    }

    reverse_iterator operator+(long by) const { return {__after - by}; }
    reverse_iterator operator-(long by) const { return {__after + by}; }
    long operator-(reverse_iterator other) const { return other.__after - __after; }
    T &operator[](long index) const { return __after[-1 - index]; }
    bool operator==(reverse_iterator other) const { return __after == other.__after; }
    bool operator!=(reverse_iterator other) const { return __after != other.__after; }
};

template <typename T, size_t N> struct array {
    T __items[N];
    SEQUENCE(constexpr, __items, N, "array::at: __n (which is %zu) >= _Nm (which is %zu)")

    constexpr void fill(const T &value) {
        for (T &item : __items) item = value;
    }

    bool operator==(const array &other) const { return std::equal(begin(), end(), other.begin()); }
    bool operator!=(const array &other) const { return !(*this == other); }
};

// `vector<bool>` gives a `__Flag` for an element. A copy of the flag still stands for that element.
struct __Flag {
    bool *__value;
    operator bool() const { return *__value; }

    __Flag &operator=(bool value) {
        *__value = value;
        return *this;
    }

    __Flag &operator=(const __Flag &other) { return *this = *other.__value; }
    void flip() { *__value = !*__value; }
    friend void swap(__Flag a, __Flag b) { std::swap(*a.__value, *b.__value); }
};

struct __FlagIterator {
    bool *__at;
    __Flag operator*() const { return {__at}; }
    __Flag operator[](long index) const { return {__at + index}; }
    operator const bool *() const { return __at; }

    __FlagIterator &operator++() {
        ++__at;
        return *this;
    }

    __FlagIterator &operator--() {
        --__at;
        return *this;
    }

    __FlagIterator operator++(int) { return {__at++}; }
    template <typename N> __FlagIterator operator+(N by) const { return {__at + by}; }

    template <typename N, typename = __IfNumber<N>> __FlagIterator operator-(N by) const {
        return {__at - by};
    }
};

// A vector keeps its storage, and grows, just when the one in GCC's library does.
template <typename T, bool __HasFlags = is_same_v<T, bool>> struct vector {
    T *__items = nullptr;
    size_t __count = 0, __room = 0;
    SEQUENCE(, __items, __count,
             "vector::_M_range_check: __n (which is %zu) >= this->size() (which is %zu)")

    vector() {}
    explicit vector(size_t count) { resize(count); }
    vector(size_t count, const T &value) { assign(count, value); }

    template <typename I, typename = decltype(*declval<I>())> vector(I first, I last) {
        assign(first, last);
    }

    vector(initializer_list<T> all) { __append(all.begin(), all.size()); }
    vector(const vector &other) { __append(other.__items, other.__count); }
    vector(vector &&other) { swap(other); }

    ~vector() {
        clear();
        free(__items);
    }

    vector &operator=(const vector &other) {
        if (this != &other) __assign(other.__items, other.__count);
        return *this;
    }

    vector &operator=(vector &&other) {
        vector old(std::move(*this));
        swap(other);
        return *this;
    }

    vector &operator=(initializer_list<T> all) {
        __assign(all.begin(), all.size());
        return *this;
    }

    void swap(vector &other) {
        std::swap(__items, other.__items);
        std::swap(__count, other.__count);
        std::swap(__room, other.__room);
    }

    bool operator==(const vector &other) const {
        return __count == other.__count && std::equal(begin(), end(), other.begin());
    }

    bool operator!=(const vector &other) const { return !(*this == other); }

    size_t capacity() const { return __room; }

    void shrink_to_fit() {
        if (__room > __count) __adopt(__storage(__count), __count, __count, 0);
    }

    void reserve(size_t room) {
        if (room > __room) __adopt(__storage(room), room, __count, 0);
    }

    void clear() { __shrink(0); }
    void pop_back() { __shrink(__count - 1); }

    void resize(size_t count) {
        if (count <= __count) return __shrink(count);
        size_t more = count - __count;
        T *items = __storage_for(more);
        if constexpr (is_arithmetic_v<T>) memset(items + __count, 0, more * sizeof(T));
        else __zero_each(items + __count, more);
        __take_in(items, __count, more);
    }

    void resize(size_t count, const T &value) {
        if (count <= __count) __shrink(count);
        else insert(end(), count - __count, value);
    }

    void assign(size_t count, const T &value) {
        if (count > __room) {
            vector fresh;
            fresh.insert(nullptr, count, value);
            return swap(fresh);
        }
        std::fill_n(__items, std::min(count, __count), value);
        resize(count, value);
    }

    template <typename I, typename = decltype(*declval<I>())> void assign(I first, I last) {
        __assign(first, last - first);
    }

    void assign(initializer_list<T> all) { *this = all; }

    void push_back(const T &value) {
        if (__count < __room) new (__items + __count++) T(value);
        else emplace_back(value);
    }

    void push_back(T &&value) {
        if (__count < __room) new (__items + __count++) T(std::move(value));
        else emplace_back(std::move(value));
    }

    template <typename... Arguments> T &emplace_back(Arguments &&...arguments) {
        T *items = __storage_for(1);
        new (items + __count) T(std::forward<Arguments>(arguments)...);
        return *__take_in(items, __count, 1);
    }

    template <typename I, typename = decltype(*declval<I>())>
    T *insert(const T *at, I first, I last) {
        size_t index = at - __items, more = last - first;
        T *items = __storage_for(more), *to = __gap(items, index);
        for (; first != last; ++first) new (to++) T(*first);
        return __take_in(items, index, more);
    }

    T *insert(const T *at, size_t more, const T &value) {
        size_t index = at - __items;
        T *items = __storage_for(more), *to = __gap(items, index);
        if constexpr (is_arithmetic_v<T>) std::fill_n(to, more, T(value));
        else
            for (size_t i = 0; i < more; i++) new (to + i) T(value);
        return __take_in(items, index, more);
    }

    T *insert(const T *at, initializer_list<T> all) { return insert(at, all.begin(), all.end()); }

    T *insert(const T *at, const T &value) {
        return at == end() || __count == __room ? insert(at, 1, value) : insert(at, T(value));
    }

    T *insert(const T *at, T &&value) {
        size_t index = at - __items;
        T *items = __storage_for(1);
        if (items != __items || index == __count) {
            new (items + index) T(std::move(value));
            return __take_in(items, index, 1);
        }
        new (end()) T(std::move(back()));
        for (size_t i = __count++ - 1; i > index; i--) items[i] = std::move(items[i - 1]);
        items[index] = std::move(value);
        return items + index;
    }

    T *erase(const T *first, const T *last) {
        T *to = (T *)first;
        for (T *from = (T *)last; first != last && from != end();) *to++ = std::move(*from++);
        __shrink(__count - (last - first));
        return (T *)first;
    }

    T *erase(const T *at) { return erase(at, at + 1); }

    void __shrink(size_t count) {
        if constexpr (!is_arithmetic_v<T>)
            for (size_t i = count; i < __count; i++) __items[i].~T();
        __count = count;
    }

    void __append(const T *first, size_t more) {
        T *items = __storage_for(more);
        if constexpr (is_arithmetic_v<T>) memcpy(items + __count, first, more * sizeof(T));
        else __copy_each(items + __count, more, first);
        __take_in(items, __count, more);
    }

    template <typename I> void __assign(I first, size_t count) {
        if (count > __room) {
            vector fresh;
            if constexpr (is_pointer_v<I> && is_same_v<decay_t<decltype(*first)>, T>)
                fresh.__append(first, count);
            else
                fresh.insert(nullptr, first, first + count);
            return swap(fresh);
        }
        size_t reused = std::min(count, __count);
        if constexpr (is_arithmetic_v<T> && is_same_v<I, const T *>)
            memmove(__items, first, reused * sizeof(T));
        else
            std::copy_n(first, reused, __items);
        __shrink(reused);
        for (; __count < count; __count++) new (__items + __count) T(first[__count]);
    }

    // New elements are made before the old ones move, because they may be copies of those.
    static T *__storage(size_t room) { return room ? (T *)malloc(room * sizeof(T)) : nullptr; }
    size_t __grown(size_t more) const { return __count + std::max(__count, more); }

    T *__storage_for(size_t more) {
        return __count + more > __room ? __storage(__grown(more)) : __items;
    }

    T *__gap(T *items, size_t index) { return items + (items == __items ? __count : index); }

    T *__take_in(T *items, size_t index, size_t more) {
        if (items != __items) __adopt(items, __grown(more), index, more);
        else if (index < __count && more > 0)
            std::rotate(items + index, items + __count, items + __count + more);
        __count += more;
        return items + index;
    }

    // Goes over to new storage, leaving a gap for `more` elements at `index`.
    void __adopt(T *items, size_t room, size_t index, size_t more) {
        if constexpr (__relocation(items) == 0) {
            if (index > 0) memcpy(items, __items, index * sizeof(T));
            if (index < __count)
                memcpy(items + index + more, __items + index, (__count - index) * sizeof(T));
        } else {
            for (size_t i = 0; i < __count; i++) {
                T *to = items + i + (i < index ? 0 : more);
                if constexpr (__relocation(items) == 1) {
                    new (to) T(std::move(__items[i]));
                    __items[i].~T();
                } else new (to) T(__items[i]);
            }
            if constexpr (__relocation(items) == 2)
                for (size_t i = 0; i < __count; i++) __items[i].~T();
        }
        free(__items);
        __items = items;
        __room = room;
    }
};

template <typename T> struct vector<T, true> : vector<T, false> {
    typedef vector<T, false> __Base;
    typedef __Flag reference;
    typedef __FlagIterator iterator;
    vector() {}
    explicit vector(size_t count) : __Base(count) {}
    vector(size_t count, bool value) : __Base(count, value) {}
    template <typename I, typename = decltype(*declval<I>())>
    vector(I first, I last) : __Base(first, last) {}
    vector(initializer_list<bool> all) : __Base(all) {}

#define FLAGS(name, parameters, arguments, Result, Constant) \
    Result name parameters { return {__Base::name arguments}; } \
    Constant name parameters const { return __Base::name arguments; }

    FLAGS(begin, (), (), __FlagIterator, const bool *)
    FLAGS(end, (), (), __FlagIterator, const bool *)
#undef FLAGS

#define FLAGS(name, parameters, arguments) \
    __Flag name parameters { return {&__Base::name arguments}; } \
    bool name parameters const { return __Base::name arguments; }

    FLAGS(operator[], (size_t index), (index))
    FLAGS(at, (size_t index), (index))
    FLAGS(front, (), ())
    FLAGS(back, (), ())
#undef FLAGS
};
}
