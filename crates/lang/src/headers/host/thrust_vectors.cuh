// Thrust's `device_vector`, `universal_vector` and `host_vector`.

namespace thrust {
template <typename Range> using __IfRange = decltype(std::declval<const Range &>().begin());
template <typename I> using __IfIterator = decltype(*std::declval<I>());

#define VECTOR(Self, Pointer, allocate) \
    template <typename T> struct Self { \
        typedef T value_type; \
        typedef size_t size_type; \
        typedef Pointer<T> iterator, pointer; \
        typedef Pointer<const T> const_iterator; \
        T *__items = nullptr; \
        size_t __count = 0, __room = 0; \
        Self() {} \
        explicit Self(size_t count) { resize(count); } \
        Self(size_t count, const T &value) { resize(count, value); } \
        template <typename I, typename = __IfIterator<I>> Self(I first, I last) { \
            assign(first, last); \
        } \
        Self(std::initializer_list<T> all) { assign(all.begin(), all.end()); } \
        Self(const Self &other) { assign(other.begin(), other.end()); } \
        template <typename Range, typename = __IfRange<Range>> Self(const Range &other) { \
            assign(other.begin(), other.end()); \
        } \
        Self(Self &&other) { swap(other); } \
        ~Self() { cudaFree(__items); } \
        Self &operator=(const Self &other) { \
            if (this != &other) assign(other.begin(), other.end()); \
            return *this; \
        } \
        template <typename Range, typename = __IfRange<Range>> \
        Self &operator=(const Range &other) { \
            assign(other.begin(), other.end()); \
            return *this; \
        } \
        Self &operator=(Self &&other) { \
            swap(other); \
            other.clear(); \
            return *this; \
        } \
        void swap(Self &other) { \
            std::swap(__items, other.__items); \
            std::swap(__count, other.__count); \
            std::swap(__room, other.__room); \
        } \
        bool operator==(const Self &other) const { \
            return __count == other.__count && thrust::equal(begin(), end(), other.begin()); \
        } \
        bool operator!=(const Self &other) const { return !(*this == other); } \
        size_t size() const { return __count; } \
        size_t capacity() const { return __room; } \
        bool empty() const { return __count == 0; } \
        ACCESSORS(, Pointer<T>) \
        ACCESSORS(const, Pointer<const T>) \
        const_iterator cbegin() const { return begin(); } \
        const_iterator cend() const { return end(); } \
        void __move_to(size_t room) { \
            Self moved; \
            allocate(&moved.__items, room * sizeof(T)); \
            moved.__room = room; \
            moved.__count = thrust::copy(begin(), end(), moved.begin()) - moved.begin(); \
            swap(moved); \
        } \
        void reserve(size_t room) { \
            if (room > __room) __move_to(room); \
        } \
        void shrink_to_fit() { __move_to(__count); } \
        void __grow(size_t count) { \
            if (count > __room) __move_to(std::max(count, 2 * __room)); \
            __count = count; \
        } \
        void resize(size_t count, const T &value = T()) { \
            size_t before = __count; \
            __grow(count); \
            if (count > before) thrust::fill(begin() + before, end(), value); \
        } \
        void clear() { __count = 0; } \
        void assign(size_t count, const T &value) { \
            clear(); \
            resize(count, value); \
        } \
        template <typename I, typename = __IfIterator<I>> void assign(I first, I last) { \
            clear(); \
            __grow(last - first); \
            thrust::copy(first, last, begin()); \
        } \
        void push_back(T value) { \
            __grow(__count + 1); \
            back() = value; \
        } \
        void pop_back() { __count--; } \
        iterator erase(iterator first, iterator last) { \
            Self rest(last, end()); \
            __count = thrust::copy(rest.begin(), rest.end(), first) - begin(); \
            return first; \
        } \
        iterator erase(iterator at) { return erase(at, at + 1); } \
        void insert(iterator at, T value) { insert(at, &value, &value + 1); } \
        template <typename I, typename = __IfIterator<I>> \
        void insert(iterator at, I first, I last) { \
            long index = at - begin(); \
            Self added(first, last), rest(at, end()); \
            __grow(__count + added.size()); \
            thrust::copy(rest.begin(), rest.end(), \
                         thrust::copy(added.begin(), added.end(), begin() + index)); \
        } \
    };

#define ACCESSORS(CONST, Iterator) \
    Iterator data() CONST { return Iterator(__items); } \
    Iterator begin() CONST { return data(); } \
    Iterator end() CONST { return Iterator(__items + __count); } \
    reverse_iterator<Iterator> rbegin() CONST { return thrust::make_reverse_iterator(end()); } \
    reverse_iterator<Iterator> rend() CONST { return thrust::make_reverse_iterator(begin()); } \
    auto operator[](size_t index) CONST -> decltype(*Iterator()) { return data()[index]; } \
    auto front() CONST -> decltype(*Iterator()) { return data()[0]; } \
    auto back() CONST -> decltype(*Iterator()) { return data()[__count - 1]; }

VECTOR(device_vector, device_ptr, cudaMalloc)
VECTOR(universal_vector, universal_ptr, cudaMallocManaged)
#undef VECTOR
#undef ACCESSORS

template <typename T> struct host_vector : std::vector<T, false> {
    typedef std::vector<T, false> __Base;
    host_vector() {}
    explicit host_vector(size_t count) : __Base(count) {}
    host_vector(size_t count, const T &value) : __Base(count, value) {}
    host_vector(std::initializer_list<T> all) : __Base(all) {}

    template <typename I, typename = __IfIterator<I>>
    host_vector(I first, I last) : __Base(last - first) {
        thrust::copy(first, last, this->begin());
    }

    template <typename Range, typename = __IfRange<Range>>
    host_vector(const Range &other) : host_vector(other.begin(), other.end()) {}

    template <typename Range, typename = __IfRange<Range>>
    host_vector &operator=(const Range &other) {
        this->resize(other.size());
        thrust::copy(other.begin(), other.end(), this->begin());
        return *this;
    }
};
}
