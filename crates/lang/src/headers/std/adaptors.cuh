// <queue>, <stack> and <bitset>.

namespace std {
#define SIZED(count) \
    size_t size() const { return count; } \
    bool empty() const { return size() == 0; }

#define PUSHES \
    void push(const T &value) { emplace(value); } \
    void push(T &&value) { emplace(std::move(value)); }

template <typename T> struct stack {
    vector<T, false> __items;
    SIZED(__items.size())
    PUSHES

    template <typename... Arguments> void emplace(Arguments &&...arguments) {
        __items.emplace_back(std::forward<Arguments>(arguments)...);
    }

    T &top() { return __items.back(); }
    void pop() { __items.pop_back(); }
};

// A queue's elements stay where they are, because references to them may outlast a `push`.
template <typename T> struct queue {
    vector<unique_ptr<T>> __items;
    size_t __first = 0;
    queue() {}

    queue(const queue &other) {
        for (size_t i = other.__first; i < other.__items.size(); i++) push(*other.__items[i]);
    }

    queue &operator=(queue other) {
        __items.swap(other.__items);
        __first = other.__first;
        return *this;
    }

    SIZED(__items.size() - __first)
    PUSHES

    template <typename... Arguments> void emplace(Arguments &&...arguments) {
        __items.emplace_back(new T(std::forward<Arguments>(arguments)...));
    }

    T &front() const { return *__items[__first]; }
    T &back() const { return *__items.back(); }
    void pop() { __items[__first++].reset(); }
};

template <typename T, typename Container = vector<T>, typename Less = less<T>>
struct priority_queue {
    Container __heap;
    Less __is_less;
    priority_queue(Less is_less = Less()) : __is_less(is_less) {}
    SIZED(__heap.size())
    PUSHES

    template <typename... Arguments> void emplace(Arguments &&...arguments) {
        __heap.emplace_back(std::forward<Arguments>(arguments)...);
        for (size_t at = size() - 1; at > 0 && __is_less(__heap[(at - 1) / 2], __heap[at]);
             at = (at - 1) / 2)
            swap(__heap[at], __heap[(at - 1) / 2]);
    }

    const T &top() const { return __heap.front(); }

    void pop() {
        if (size() > 1) __replace_top(__heap.begin(), size() - 1, size() - 1, __is_less);
        __heap.pop_back();
    }
};

#undef SIZED
#undef PUSHES

template <size_t N> struct bitset {
    bool __bits[N];

    bitset(unsigned long long value = 0) {
        for (size_t i = 0; i < N; i++) __bits[i] = i < 64 && value >> i & 1;
    }

    bool &operator[](size_t i) { return __bits[i]; }
    bool operator[](size_t i) const { return __bits[i]; }
    bool test(size_t i) const { return __bits[i]; }

    bitset &set(size_t i, bool value = true) {
        __bits[i] = value;
        return *this;
    }

    bitset &reset(size_t i) { return set(i, false); }
    size_t size() const { return N; }
    size_t count() const { return std::count(__bits, __bits + N, true); }
    bool any() const { return count() > 0; }

    unsigned long to_ulong() const {
        unsigned long value = 0;
        for (size_t i = N; i--;) value = value << 1 | __bits[i];
        return value;
    }

    string to_string() const {
        string text;
        for (size_t i = N; i--;) text += __bits[i] ? '1' : '0';
        return text;
    }

    friend ostream &operator<<(ostream &to, const bitset &bits) { return to << bits.to_string(); }
};
}
