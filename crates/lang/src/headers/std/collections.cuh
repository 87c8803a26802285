// <tuple>, <map> and <set>.

namespace std {
template <typename... Types> struct tuple;

template <size_t Index, typename Tuple> constexpr auto &__part(Tuple &all) {
    if constexpr (Index == 0) return all.__0;
    else if constexpr (Index == 1) return all.__1;
    else if constexpr (Index == 2) return all.__2;
    else if constexpr (Index == 3) return all.__3;
    else if constexpr (Index == 4) return all.__4;
    else return all.__5;
}

template <size_t Index, typename... Types> constexpr auto &get(tuple<Types...> &all) {
    return __part<Index>(all);
}

template <size_t Index, typename... Types> constexpr auto &get(const tuple<Types...> &all) {
    return __part<Index>(all);
}

template <size_t Index, typename... Types> constexpr auto &&get(tuple<Types...> &&all) {
    return std::move(__part<Index>(all));
}

template <size_t Index, typename A, typename B> constexpr auto &get(pair<A, B> &both) {
    if constexpr (Index == 0) return both.first;
    else return both.second;
}

template <size_t Index, typename A, typename B> constexpr auto &get(const pair<A, B> &both) {
    if constexpr (Index == 0) return both.first;
    else return both.second;
}

template <size_t Index, typename T, size_t N> constexpr T &get(array<T, N> &all) {
    return all[Index];
}

template <size_t Index, typename T, size_t N> constexpr const T &get(const array<T, N> &all) {
    return all[Index];
}

// A tuple's members are written out, so that a structured binding finds them. `EACH_n(F, S)`
// applies F to each index below n, with the separator `S()` between.
#define COMMA() ,
#define NOTHING()
#define EACH_1(F, S) F(0)
#define EACH_2(F, S) EACH_1(F, S) S() F(1)
#define EACH_3(F, S) EACH_2(F, S) S() F(2)
#define EACH_4(F, S) EACH_3(F, S) S() F(3)
#define EACH_5(F, S) EACH_4(F, S) S() F(4)
#define EACH_6(F, S) EACH_5(F, S) S() F(5)
#define TYPE(n) T##n
#define OWN(n) typename T##n
#define OTHER(n) typename U##n
#define OTHER_TYPE(n) U##n
#define MEMBER(n) T##n __##n;
#define ZEROED(n) __##n()
#define COPIED(n) const T##n &u##n
#define FORWARDED(n) U##n &&u##n
#define FITS(n) __as<T##n>(declval<U##n>())
#define FROM_COPY(n) __##n(u##n)
#define FROM_FORWARDED(n) __##n(std::forward<U##n>(u##n))
#define FROM_OTHER(n) __##n(other.__##n)
#define ASSIGN(n) __##n = get<n>(other);
#define SAME(n) if (!(__##n == other.__##n)) return false;

#define ORDER(n) \
    if (__##n < other.__##n) return true; \
    if (other.__##n < __##n) return false;

#define TUPLE(EACH) \
    template <EACH(OWN, COMMA)> struct tuple<EACH(TYPE, COMMA)> { \
        EACH(MEMBER, NOTHING) \
        constexpr tuple() : EACH(ZEROED, COMMA) {} \
        constexpr tuple(EACH(COPIED, COMMA)) : EACH(FROM_COPY, COMMA) {} \
        template <EACH(OTHER, COMMA), typename = decltype(EACH(FITS, COMMA))> \
        constexpr tuple(EACH(FORWARDED, COMMA)) : EACH(FROM_FORWARDED, COMMA) {} \
        template <EACH(OTHER, COMMA)> \
        constexpr tuple(const tuple<EACH(OTHER_TYPE, COMMA)> &other) : EACH(FROM_OTHER, COMMA) {} \
        constexpr tuple &operator=(const tuple &other) { \
            EACH(ASSIGN, NOTHING) \
            return *this; \
        } \
        template <typename... Others> constexpr tuple &operator=(const tuple<Others...> &other) { \
            EACH(ASSIGN, NOTHING) \
            return *this; \
        } \
        template <typename A, typename B> constexpr tuple &operator=(const pair<A, B> &other) { \
            EACH(ASSIGN, NOTHING) \
            return *this; \
        } \
        template <typename Other> constexpr bool operator==(const Other &other) const { \
            EACH(SAME, NOTHING) \
            return true; \
        } \
        template <typename Other> constexpr bool operator<(const Other &other) const { \
            EACH(ORDER, NOTHING) \
            return false; \
        } \
        template <typename Other> constexpr bool operator!=(const Other &other) const { \
            return !(*this == other); \
        } \
        template <typename Other> constexpr bool operator>(const Other &other) const { \
            return other < *this; \
        } \
    };

TUPLE(EACH_1)
TUPLE(EACH_2)
TUPLE(EACH_3)
TUPLE(EACH_4)
TUPLE(EACH_5)
TUPLE(EACH_6)

template <typename... Types> struct tuple {
    static_assert(sizeof...(Types) > 100, "tuples of no or of more than six members are");
};

struct __Ignored {
    template <typename T> constexpr void operator=(const T &) const {}
};

constexpr __Ignored ignore = {};

template <typename... Types> constexpr tuple<decay_t<Types>...> make_tuple(Types &&...values) {
    return tuple<decay_t<Types>...>(std::forward<Types>(values)...);
}

template <typename... Types> constexpr tuple<Types &...> tie(Types &...places) {
    return tuple<Types &...>(places...);
}

// The elements of a map or a set are a ring in their order, and also a treap for finding them.
struct __Link {
    __Link *next, *previous, *children[2];
    unsigned priority;
};

template <typename T> struct __Node : __Link {
    T value;
    template <typename... Arguments>
    explicit __Node(Arguments &&...arguments) : value(std::forward<Arguments>(arguments)...) {}
};

template <typename T, bool IsReversed = false> struct __NodeIterator {
    __Link *__at;
    T &operator*() const { return ((__Node<remove_const_t<T>> *)__at)->value; }
    T *operator->() const { return &**this; }
    operator __NodeIterator<const T, IsReversed>() const { return {__at}; }

    __NodeIterator &operator++() {
        __at = IsReversed ? __at->previous : __at->next;
        return *this;
    }

    __NodeIterator &operator--() {
        __at = IsReversed ? __at->next : __at->previous;
        return *this;
    }

    __NodeIterator operator++(int) {
        __NodeIterator old = *this;
        ++*this;
        return old;
    }

    __NodeIterator operator--(int) {
        __NodeIterator old = *this;
        --*this;
        return old;
    }

    template <typename U> bool operator==(__NodeIterator<U, IsReversed> other) const {
        return __at == other.__at;
    }

    template <typename U> bool operator!=(__NodeIterator<U, IsReversed> other) const {
        return __at != other.__at;
    }

    // The algorithms count and step with these operators, which here walk along the ring.
    long operator-(__NodeIterator first) const {
        long count = 0;
        for (; first != *this; ++first) count++;
        return count;
    }

    __NodeIterator operator+(long by) const {
        __NodeIterator at = *this;
        for (; by > 0; by--) ++at;
        for (; by < 0; by++) --at;
        return at;
    }

    __NodeIterator operator-(long by) const { return *this + -by; }
    T &operator[](long index) const { return *(*this + index); }
};

// The base of `map` and `set`. `T` is the type that is stored, and `Seen` is that type as an
// iterator shows it.
template <typename Key, typename T, typename Seen, typename Less> struct __Tree {
    typedef Key key_type;
    typedef T value_type;
    typedef size_t size_type;
    typedef __NodeIterator<Seen> iterator;
    typedef __NodeIterator<const T> const_iterator;
    __Link *__ring = new __Link{}, *__root = nullptr;
    size_t __count = 0;
    unsigned __seed = 1;
    Less __is_less;

    explicit __Tree(Less is_less = Less()) : __is_less(is_less) {
        __ring->next = __ring->previous = __ring;
    }

    __Tree(const __Tree &other) : __Tree(other.__is_less) { insert(other.begin(), other.end()); }
    __Tree(__Tree &&other) : __Tree(other.__is_less) { swap(other); }

    ~__Tree() {
        clear();
        delete __ring;
    }

    __Tree &operator=(__Tree other) {
        swap(other);
        return *this;
    }

    void swap(__Tree &other) {
        std::swap(__ring, other.__ring);
        std::swap(__root, other.__root);
        std::swap(__count, other.__count);
    }

    bool operator==(const __Tree &other) const {
        return __count == other.__count && std::equal(begin(), end(), other.begin());
    }

    bool operator!=(const __Tree &other) const { return !(*this == other); }
    size_t size() const { return __count; }
    bool empty() const { return __count == 0; }
    size_t count(const Key &key) const { return __find(key) != __ring; }

#define PLACE(name, parameters, link, IsReversed) \
    __NodeIterator<Seen, IsReversed> name parameters { return {link}; } \
    __NodeIterator<const T, IsReversed> name parameters const { return {link}; }

    PLACE(begin, (), __ring->next, false)
    PLACE(end, (), __ring, false)
    PLACE(rbegin, (), __ring->previous, true)
    PLACE(rend, (), __ring, true)
    PLACE(find, (const Key &key), __find(key), false)
    PLACE(lower_bound, (const Key &key), __first_from(key), false)
    PLACE(upper_bound, (const Key &key), count(key) ? __find(key)->next : __first_from(key), false)
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }

    template <typename... Arguments> pair<iterator, bool> emplace(Arguments &&...arguments) {
        __Node<T> *node = new __Node<T>(std::forward<Arguments>(arguments)...);
        __Link *after = __first_from(__key(node));
        if (after != __ring && !__is_less(__key(node), __key(after))) {
            delete node;
            return {iterator{after}, false};
        }

        node->next = after;
        node->previous = after->previous;
        node->previous->next = after->previous = node;
        node->children[0] = node->children[1] = nullptr;
        node->priority = __seed = __seed * 1664525 + 1013904223;
        __plant(__root, node);
        __count++;
        return {iterator{node}, true};
    }

    pair<iterator, bool> insert(const T &value) { return emplace(value); }
    pair<iterator, bool> insert(T &&value) { return emplace(std::move(value)); }

    template <typename I> void insert(I first, I last) {
        for (; first != last; ++first) emplace(*first);
    }

    void insert(initializer_list<T> all) { insert(all.begin(), all.end()); }

    template <typename U> iterator erase(__NodeIterator<U> at) {
        __Link *link = at.__at, *after = link->next, **place = &__root;
        while (*place != link) place = &(*place)->children[__is_less(__key(*place), __key(link))];
        while (link->children[0] && link->children[1]) {
            bool side = link->children[1]->priority > link->children[0]->priority;
            __lift(*place, side);
            place = &(*place)->children[!side];
        }
        *place = link->children[!link->children[0]];

        link->previous->next = after;
        after->previous = link->previous;
        delete (__Node<T> *)link;
        __count--;
        return {after};
    }

    size_t erase(const Key &key) { return count(key) ? (erase(find(key)), 1) : 0; }

    void clear() {
        for (__Link *link = __ring->next; link != __ring;)
            delete (__Node<T> *)std::exchange(link, link->next + 0);
        __ring->next = __ring->previous = __ring;
        __root = nullptr;
        __count = 0;
    }

    static const Key &__key(__Link *link) {
        if constexpr (is_same_v<Key, T>) return ((__Node<T> *)link)->value;
        else return ((__Node<T> *)link)->value.first;
    }

    __Link *__first_from(const Key &key) const {
        __Link *found = __ring;
        Less is_less = __is_less;
        for (__Link *at = __root; at;) {
            bool is_before = is_less(__key(at), key);
            if (!is_before) found = at;
            at = at->children[is_before];
        }
        return found;
    }

    __Link *__find(const Key &key) const {
        __Link *found = __first_from(key);
        Less is_less = __is_less;
        return found != __ring && !is_less(key, __key(found)) ? found : __ring;
    }

    // Makes a child the top of a subtree.
    static void __lift(__Link *&top, bool side) {
        __Link *child = top->children[side];
        top->children[side] = child->children[!side];
        child->children[!side] = top;
        top = child;
    }

    void __plant(__Link *&top, __Link *link) {
        if (!top) {
            top = link;
            return;
        }
        bool side = __is_less(__key(top), __key(link));
        __plant(top->children[side], link);
        if (top->children[side]->priority > top->priority) __lift(top, side);
    }
};

#define CONSTRUCTORS(name) \
    name() {} \
    explicit name(Less is_less) : __Base(is_less) {} \
    name(initializer_list<typename __Base::value_type> all) { this->insert(all); } \
    template <typename I, typename = decltype(*declval<I>())> name(I first, I last) { \
        this->insert(first, last); \
    }

template <typename Key, typename Less = less<Key>> struct set : __Tree<Key, Key, const Key, Less> {
    typedef __Tree<Key, Key, const Key, Less> __Base;
    CONSTRUCTORS(set)
};

template <typename Key, typename Value, typename Less = less<Key>>
struct map : __Tree<Key, pair<const Key, Value>, pair<const Key, Value>, Less> {
    typedef __Tree<Key, pair<const Key, Value>, pair<const Key, Value>, Less> __Base;
    typedef Value mapped_type;
    CONSTRUCTORS(map)

    Value &operator[](const Key &key) {
        auto found = this->find(key);
        return (found != this->end() ? found : this->emplace(key, Value()).first)->second;
    }

    Value &at(const Key &key) {
        if (!this->count(key)) __throw_out_of_range("map::at", 0, 0);
        return this->find(key)->second;
    }

    const Value &at(const Key &key) const { return ((map *)this)->at(key); }
};
}

#undef COMMA
#undef NOTHING
#undef EACH_1
#undef EACH_2
#undef EACH_3
#undef EACH_4
#undef EACH_5
#undef EACH_6
#undef TYPE
#undef OWN
#undef OTHER
#undef OTHER_TYPE
#undef MEMBER
#undef ZEROED
#undef COPIED
#undef FORWARDED
#undef FITS
#undef FROM_COPY
#undef FROM_FORWARDED
#undef FROM_OTHER
#undef ASSIGN
#undef SAME
#undef ORDER
#undef TUPLE
#undef PLACE
#undef CONSTRUCTORS
