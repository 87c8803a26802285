// Thrust's pointers, iterators and function objects.
//
// An iterator has `[]` for the host and for a program's own kernels, and `__at` for the library's.

namespace thrust {
using namespace __primitives::operations;
using __primitives::item;
using __primitives::Value;
using std::pair;
using std::tuple;
template <typename A, typename B> BOTH pair<A, B> make_pair(A a, B b) { return pair<A, B>(a, b); }

template <typename... Types> BOTH tuple<Types...> make_tuple(Types... values) {
    return tuple<Types...>(values...);
}

template <typename... Types> BOTH tuple<Types &...> tie(Types &...places) {
    return tuple<Types &...>(places...);
}

template <size_t Index, typename Tuple> BOTH auto &get(Tuple &&all) { return std::get<Index>(all); }
template <typename T> BOTH T min(T a, T b) { return b < a ? b : a; }
template <typename T> BOTH T max(T a, T b) { return a < b ? b : a; }

template <typename T> BOTH void swap(T &a, T &b) {
    T kept = std::move(a);
    a = std::move(b);
    b = std::move(kept);
}

template <typename T> struct identity {
    BOTH T operator()(const T &a) const { return a; }
};

template <typename T> struct square {
    BOTH T operator()(const T &a) const { return a * a; }
};

template <typename A, typename R> struct unary_function {};
template <typename A, typename B, typename R> struct binary_function {};
typedef std::runtime_error system_error;

// Where an iterator's elements are. One that only makes them up can be used on either side.
enum __Place { __ANYWHERE, __HOST, __DEVICE };
template <typename T, typename = void> struct __Of { static constexpr int place = __ANYWHERE; };
template <typename T> struct __Of<T *, void> { static constexpr int place = __HOST; };

template <typename T> struct __Of<T, std::enable_if_t<(T::__PLACE >= 0)>> {
    static constexpr int place = T::__PLACE;
};

template <typename... Types> struct __OfAll { static constexpr int place = __ANYWHERE; };

template <typename First, typename... Rest> struct __OfAll<First, Rest...> {
    static constexpr int place =
        __Of<First>::place > __OfAll<Rest...>::place ? __Of<First>::place : __OfAll<Rest...>::place;
};

// Defines the operators that move and compare an iterator, whose position is the member `lead`.
#define STEPS(Self, lead) \
    typedef long difference_type; \
    BOTH Self &operator+=(long by) { \
        lead += by; \
        return *this; \
    } \
    BOTH Self &operator-=(long by) { return *this += -by; } \
    BOTH Self &operator++() { return *this += 1; } \
    BOTH Self &operator--() { return *this += -1; } \
    BOTH Self operator++(int) { \
        Self old = *this; \
        *this += 1; \
        return old; \
    } \
    BOTH Self operator--(int) { \
        Self old = *this; \
        *this += -1; \
        return old; \
    } \
    BOTH Self operator+(long by) const { \
        Self moved = *this; \
        moved += by; \
        return moved; \
    } \
    BOTH Self operator-(long by) const { return *this + -by; } \
    BOTH long operator-(const Self &other) const { return lead - other.lead; } \
    ORDER(Self, ==) \
    ORDER(Self, !=) \
    ORDER(Self, <) \
    ORDER(Self, <=) \
    ORDER(Self, >) \
    ORDER(Self, >=)

#define ORDER(Self, op) \
    BOTH bool operator op(const Self &other) const { return *this - other op 0; }

#define READS(result) \
    constexpr auto operator[](long i) const { return result; } \
    constexpr auto operator*() const { return (*this)[0]; }

// On the host, each use of a `device_reference` is a copy to or from the GPU.
template <typename T> struct device_reference {
    typedef std::remove_const_t<T> __Plain;
    T *__place;

    operator __Plain() const {
        __Plain value;
        cudaMemcpy(&value, __place, sizeof(T), cudaMemcpyDeviceToHost);
        return value;
    }

    BOTH operator __Plain() const { return *__place; }

    device_reference operator=(const __Plain &value) const {
        cudaMemcpy(__place, &value, sizeof(T), cudaMemcpyHostToDevice);
        return *this;
    }

    BOTH device_reference operator=(const __Plain &value) const {
        *__place = value;
        return *this;
    }

    device_reference operator=(const device_reference &other) const {
        __Plain value = other;
        return *this = value;
    }

    BOTH device_reference operator=(const device_reference &other) const {
        return *this = *other.__place;
    }

#define UPDATE(op) \
    device_reference operator op##=(const __Plain &by) const { \
        __Plain value = *this; \
        return *this = __Plain(value op by); \
    } \
    BOTH device_reference operator op##=(const __Plain &by) const { \
        return *this = __Plain(*__place op by); \
    }

    UPDATE(+)
    UPDATE(-)
    UPDATE(*)
    UPDATE(/)
#undef UPDATE

    device_reference operator++() const { return *this += 1; }

    __Plain operator++(int) const {
        __Plain old = *this;
        *this += 1;
        return old;
    }

    BOTH auto operator&() const { return device_pointer_cast(__place); }

    friend std::ostream &operator<<(std::ostream &to, device_reference from) {
        __Plain value = from;
        return to << value;
    }
};

#define POINTER(Self) \
    typedef std::remove_const_t<T> value_type; \
    static constexpr int __PLACE = __DEVICE; \
    T *__raw = nullptr; \
    BOTH Self() {} \
    BOTH explicit Self(T *raw) : __raw(raw) {} \
    template <typename U> BOTH Self(Self<U> other) : __raw(other.__raw) {} \
    BOTH T *get() const { return __raw; } \
    constexpr T &__at(long i) const { return __raw[i]; } \
    STEPS(Self, __raw)

template <typename T> struct device_ptr {
    POINTER(device_ptr)
    BOTH device_reference<T> operator[](long i) const { return {__raw + i}; }
    BOTH device_reference<T> operator*() const { return {__raw}; }
};

template <typename T> struct universal_ptr {
    POINTER(universal_ptr)
    BOTH T &operator[](long i) const { return __raw[i]; }
    BOTH T &operator*() const { return *__raw; }
    BOTH T *operator->() const { return __raw; }
};

#undef POINTER

template <typename T> BOTH device_ptr<T> device_pointer_cast(T *raw) { return device_ptr<T>(raw); }
template <typename T> BOTH T *raw_pointer_cast(T *raw) { return raw; }
template <typename T> BOTH T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.__raw; }
template <typename T> BOTH T *raw_pointer_cast(universal_ptr<T> pointer) { return pointer.__raw; }
template <typename I> BOTH long distance(I first, I last) { return last - first; }

template <typename T> device_ptr<T> device_malloc(size_t count) {
    T *raw;
    cudaMalloc(&raw, count * sizeof(T));
    return device_ptr<T>(raw);
}

template <typename T> void device_free(device_ptr<T> pointer) { cudaFree(pointer.__raw); }

template <typename T> struct counting_iterator {
    typedef T value_type;
    static constexpr int __PLACE = __ANYWHERE;
    T __next;
    BOTH explicit counting_iterator(T first = 0) : __next(first) {}
    constexpr T __at(long i) const { return __next + i; }
    READS(__at(i))
    STEPS(counting_iterator, __next)
};

template <typename T> BOTH counting_iterator<T> make_counting_iterator(T first) {
    return counting_iterator<T>(first);
}

template <typename T> struct constant_iterator {
    typedef T value_type;
    static constexpr int __PLACE = __ANYWHERE;
    T __value;
    long __index = 0;
    BOTH explicit constant_iterator(T value) : __value(value) {}
    constexpr T __at(long i) const { return __value; }
    READS(__value)
    STEPS(constant_iterator, __index)
};

template <typename T> BOTH constant_iterator<T> make_constant_iterator(T value) {
    return constant_iterator<T>(value);
}

struct __Discarded {
    constexpr void operator=(const __Discarded &) const {}
    template <typename T> constexpr void operator=(const T &) const {}
};

template <typename = void> struct discard_iterator {
    typedef __Discarded value_type;
    static constexpr int __PLACE = __ANYWHERE;
    long __index = 0;
    constexpr __Discarded __at(long i) const { return {}; }
    READS(__at(i))
    STEPS(discard_iterator, __index)
};

discard_iterator<> make_discard_iterator() { return {}; }

template <typename F, typename I> struct transform_iterator {
    typedef std::decay_t<decltype(std::declval<F &>()(std::declval<Value<I> &>()))> value_type;
    static constexpr int __PLACE = __Of<I>::place;
    I __base;
    F __function;
    BOTH transform_iterator(I base, F function) : __base(base), __function(function) {}

    constexpr value_type __at(long i) const {
        Value<I> given = item(__base, i);
        return F(__function)(given);
    }

    value_type operator[](long i) const {
        Value<I> given = __base[i];
        return F(__function)(given);
    }

    BOTH value_type operator[](long i) const { return __at(i); }
    value_type operator*() const { return (*this)[0]; }
    BOTH value_type operator*() const { return __at(0); }
    STEPS(transform_iterator, __base)
};

template <typename I, typename F>
BOTH transform_iterator<F, I> make_transform_iterator(I base, F function) {
    return transform_iterator<F, I>(base, function);
}

template <typename I, typename Indices> struct permutation_iterator {
    typedef Value<I> value_type;
    static constexpr int __PLACE = __OfAll<I, Indices>::place;
    I __base;
    Indices __indices;
    BOTH permutation_iterator(I base, Indices indices) : __base(base), __indices(indices) {}

    constexpr auto __at(long i) const -> decltype(item(std::declval<I>(), 0)) {
        return item(__base, item(__indices, i));
    }

    auto operator[](long i) const -> decltype(std::declval<I>()[0]) {
        Value<Indices> index = __indices[i];
        return __base[index];
    }

    auto operator*() const -> decltype(std::declval<I>()[0]) { return (*this)[0]; }
    STEPS(permutation_iterator, __indices)
};

template <typename I, typename Indices>
BOTH permutation_iterator<I, Indices> make_permutation_iterator(I base, Indices indices) {
    return permutation_iterator<I, Indices>(base, indices);
}

template <typename I> struct reverse_iterator {
    typedef Value<I> value_type;
    static constexpr int __PLACE = __Of<I>::place;
    struct __Backwards {
        I after;
        BOTH void operator+=(long by) { after += -by; }
        BOTH long operator-(__Backwards other) const { return other.after - after; }
    } __place;
    BOTH explicit reverse_iterator(I after) : __place{after} {}

    constexpr auto __at(long i) const -> decltype(item(std::declval<I>(), 0)) {
        return item(__place.after, -1 - i);
    }

    BOTH auto operator[](long i) const -> decltype(std::declval<I>()[0]) {
        return __place.after[-1 - i];
    }

    BOTH auto operator*() const -> decltype(std::declval<I>()[0]) { return (*this)[0]; }
    STEPS(reverse_iterator, __place)
};

template <typename I> BOTH reverse_iterator<I> make_reverse_iterator(I after) {
    return reverse_iterator<I>(after);
}

// Several iterators that move as one.
template <typename... Iterators> struct __Together;

template <typename Last> struct __Together<Last> {
    Last first;
    BOTH __Together(Last last) : first(last) {}
    BOTH void operator+=(long by) { first += by; }
    BOTH long operator-(const __Together &other) const { return first - other.first; }

    template <typename Result, typename... Items>
    constexpr Result at(long i, Items &&...items) const {
        return Result(items..., item(first, i));
    }

    template <typename Result, typename... Items> Result read(long i, Items... items) const {
        Value<Last> own = first[i];
        return Result(items..., own);
    }
};

template <typename First, typename Second, typename... Rest>
struct __Together<First, Second, Rest...> {
    First first;
    __Together<Second, Rest...> rest;
    BOTH __Together(First own, Second second, Rest... others)
        : first(own), rest(second, others...) {}

    BOTH void operator+=(long by) {
        first += by;
        rest += by;
    }

    BOTH long operator-(const __Together &other) const { return first - other.first; }

    template <typename Result, typename... Items>
    constexpr Result at(long i, Items &&...items) const {
        return rest.template at<Result>(i, items..., item(first, i));
    }

    template <typename Result, typename... Items> Result read(long i, Items... items) const {
        Value<First> own = first[i];
        return rest.template read<Result>(i, items..., own);
    }
};

template <typename I> using __Reference = decltype(item(std::declval<I>(), 0));
template <typename Tuple> struct zip_iterator;

template <typename... Iterators> struct zip_iterator<tuple<Iterators...>> {
    typedef tuple<Value<Iterators>...> value_type;
    typedef tuple<__Reference<Iterators>...> __References;
    static constexpr int __PLACE = __OfAll<Iterators...>::place;
    __Together<Iterators...> __all;

    template <typename... Given>
    static BOTH __Together<Iterators...> __unpack(tuple<Iterators...> all, Given... given) {
        if constexpr (sizeof...(Given) == sizeof...(Iterators))
            return __Together<Iterators...>(given...);
        else
            return __unpack(all, given..., std::get<sizeof...(Given)>(all));
    }

    BOTH zip_iterator(tuple<Iterators...> all) : __all(__unpack(all)) {}
    constexpr __References __at(long i) const { return __all.template at<__References>(i); }
    // The host can read through a zip iterator, but not write.
    const value_type operator[](long i) const { return __all.template read<value_type>(i); }
    const value_type operator*() const { return (*this)[0]; }
    BOTH __References operator[](long i) const { return __at(i); }
    BOTH __References operator*() const { return __at(0); }
    STEPS(zip_iterator, __all)
};

template <typename... Iterators>
BOTH zip_iterator<tuple<Iterators...>> make_zip_iterator(tuple<Iterators...> all) {
    return all;
}

template <typename First, typename Second, typename... Rest>
BOTH auto make_zip_iterator(First first, Second second, Rest... rest) {
    return make_zip_iterator(thrust::make_tuple(first, second, rest...));
}

#undef STEPS
#undef ORDER
#undef READS

// An expression of placeholders, such as `2 * _1 + _2`, is a function of its arguments.
template <typename F> struct __Expression {
    F compute;
    template <typename A> BOTH auto operator()(const A &a) const { return compute(a, a); }

    template <typename A, typename B> BOTH auto operator()(const A &a, const B &b) const {
        return compute(a, b);
    }
};

struct __First {
    template <typename A, typename B> BOTH A operator()(const A &a, const B &b) const { return a; }
};

struct __Second {
    template <typename A, typename B> BOTH B operator()(const A &a, const B &b) const { return b; }
};

template <typename T> struct __Fixed {
    T value;

    template <typename A, typename B> BOTH T operator()(const A &, const B &) const {
        return value;
    }
};

template <typename Op, typename Left, typename Right> struct __Applied {
    Left left;
    Right right;

    template <typename A, typename B> BOTH auto operator()(const A &a, const B &b) const {
        return Op()(left(a, b), right(a, b));
    }
};

#define OPERATOR(op, Op) \
    template <typename F, typename G> \
    __Expression<__Applied<Op<>, F, G>> operator op(__Expression<F> f, __Expression<G> g) { \
        return {{f.compute, g.compute}}; \
    } \
    template <typename F, typename T, typename = std::__IfNumber<T>> \
    auto operator op(__Expression<F> f, T value) { \
        return f op __Expression<__Fixed<T>>{{value}}; \
    } \
    template <typename F, typename T, typename = std::__IfNumber<T>> \
    auto operator op(T value, __Expression<F> f) { \
        return __Expression<__Fixed<T>>{ \
            { \
                value \
            } \
        } \
        op f; \
    }

OPERATOR(+, plus)
OPERATOR(-, minus)
OPERATOR(*, multiplies)
OPERATOR(/, divides)
OPERATOR(%, modulus)
OPERATOR(<, less)
OPERATOR(<=, less_equal)
OPERATOR(>, greater)
OPERATOR(>=, greater_equal)
OPERATOR(==, equal_to)
OPERATOR(!=, not_equal_to)
#undef OPERATOR

namespace placeholders {
constexpr __Expression<__First> _1 = {};
constexpr __Expression<__Second> _2 = {};
}

struct minstd_rand {
    typedef unsigned result_type;
    static constexpr unsigned min = 1, max = 2147483646;
    unsigned __state;
    BOTH explicit minstd_rand(unsigned start = 1) { seed(start); }
    BOTH void seed(unsigned start = 1) { __state = start % 2147483647 ? start % 2147483647 : 1; }
    BOTH unsigned operator()() { return __state = __state * 48271ul % 2147483647; }

    BOTH void discard(unsigned long long count) {
        for (unsigned long factor = 48271; count; count /= 2, factor = factor * factor % 2147483647)
            if (count % 2) __state = __state * factor % 2147483647;
    }
};

typedef minstd_rand default_random_engine;

template <typename T = double> struct uniform_real_distribution {
    T __low, __high;
    BOTH explicit uniform_real_distribution(T low = 0, T high = 1) : __low(low), __high(high) {}

    template <typename Engine> BOTH T __fraction(Engine &engine) const {
        return T(engine() - Engine::min) / (1 + T(Engine::max - Engine::min));
    }

    template <typename Engine> T operator()(Engine &engine) const {
        return __fraction(engine) * (__high - __low) + __low;
    }

    template <typename Engine> BOTH T operator()(Engine &engine) const {
        return fma(__fraction(engine), __high - __low, __low);
    }
};

template <typename T = int> struct uniform_int_distribution {
    uniform_real_distribution<double> __real;
    BOTH explicit uniform_int_distribution(T low = 0, T high = std::numeric_limits<T>::max())
        : __real(low, high + 1.0) {}

    template <typename Engine> BOTH T operator()(Engine &engine) const {
        return (T)__real(engine);
    }
};

namespace random { using namespace thrust; }
}
