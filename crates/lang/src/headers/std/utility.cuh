// <type_traits>, <utility>, <limits> and the function objects of <functional>.

namespace std {
typedef decltype(nullptr) nullptr_t;

template <typename T, T Value> struct integral_constant { static constexpr T value = Value; };
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <typename A, typename B> struct is_same : false_type {};
template <typename A> struct is_same<A, A> : true_type {};
template <typename A, typename B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool Holds, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { typedef T type; };
template <bool Holds, typename T = void> using enable_if_t = typename enable_if<Holds, T>::type;

template <bool Holds, typename A, typename B> struct conditional { typedef B type; };
template <typename A, typename B> struct conditional<true, A, B> { typedef A type; };
template <bool Holds, typename A, typename B>
using conditional_t = typename conditional<Holds, A, B>::type;

#define STRIP(name) \
    template <typename T> struct name { typedef T type; }; \
    template <typename T> using name##_t = typename name<T>::type;

#define STRIPS(name, pattern) \
    template <typename T> struct name<pattern> { typedef T type; };

STRIP(remove_reference)
STRIPS(remove_reference, T &)
STRIPS(remove_reference, T &&)
STRIP(remove_const)
STRIPS(remove_const, const T)
STRIP(remove_volatile)
STRIPS(remove_volatile, volatile T)

template <typename T> struct remove_cv { typedef remove_const_t<remove_volatile_t<T>> type; };
template <typename T> using remove_cv_t = typename remove_cv<T>::type;

template <typename T, typename Plain> struct __Target { typedef T type; };
template <typename T, typename U> struct __Target<T, U *> { typedef U type; };
template <typename T> struct remove_pointer : __Target<T, remove_cv_t<T>> {};
template <typename T> using remove_pointer_t = typename remove_pointer<T>::type;

template <typename T> struct decay { typedef remove_cv_t<remove_reference_t<T>> type; };
template <typename T, size_t N> struct decay<T[N]> { typedef T *type; };
template <typename T, size_t N> struct decay<T (&)[N]> { typedef T *type; };
template <typename R, typename... A> struct decay<R(A...)> { typedef R (*type)(A...); };
template <typename T> using decay_t = typename decay<T>::type;

#define TRAIT(name, holds) \
    template <typename T> constexpr bool name##_v = holds; \
    template <typename T> struct name : integral_constant<bool, name##_v<T>> {};

#define IS(U) is_same_v<remove_cv_t<T>, U>
TRAIT(is_floating_point, IS(float) || IS(double))
TRAIT(is_unsigned, IS(bool) || IS(unsigned char) || IS(unsigned short) || IS(unsigned) ||
                       IS(unsigned long) || IS(unsigned long long))
TRAIT(is_signed, is_floating_point_v<T> || IS(char) || IS(signed char) || IS(short) || IS(int) ||
                     IS(long) || IS(long long))
TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
TRAIT(is_pointer, !IS(remove_pointer_t<remove_cv_t<T>>))

template <typename T> T &&declval();

template <typename T> constexpr remove_reference_t<T> &&move(T &&value) {
    return static_cast<remove_reference_t<T> &&>(value);
}

template <typename T> constexpr T &&forward(remove_reference_t<T> &value) {
    return static_cast<T &&>(value);
}

template <typename T> constexpr void swap(T &a, T &b) {
    T kept = std::move(a);
    a = std::move(b);
    b = std::move(kept);
}

template <typename T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
    for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}

template <typename T, typename U> constexpr T exchange(T &place, U &&value) {
    T old = std::move(place);
    place = std::forward<U>(value);
    return old;
}

// A call of this inside `decltype` tests whether its argument converts to T.
template <typename T> int __as(T);

template <typename A, typename B> struct pair {
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <typename C, typename D,
              typename = enable_if_t<!is_arithmetic_v<decay_t<C>> || !is_arithmetic_v<decay_t<D>>>,
              typename = decltype(__as<A>(declval<C>()), __as<B>(declval<D>()))>
    constexpr pair(C &&a, D &&b) : first(std::forward<C>(a)), second(std::forward<D>(b)) {}
    template <typename C, typename D>
    constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {}

    constexpr bool operator==(const pair &other) const {
        return first == other.first && second == other.second;
    }

    constexpr bool operator!=(const pair &other) const { return !(*this == other); }

    constexpr bool operator<(const pair &other) const {
        return first < other.first || !(other.first < first) && second < other.second;
    }

    constexpr bool operator>(const pair &other) const { return other < *this; }
};

template <typename A, typename B> constexpr pair<decay_t<A>, decay_t<B>> make_pair(A &&a, B &&b) {
    return {std::forward<A>(a), std::forward<B>(b)};
}

// A type that is not a number has only zeros for limits, as in real C++.
template <typename T> struct __Limits {
    static constexpr bool is_specialized = is_integral_v<T>, is_integer = is_specialized,
                          is_signed = is_signed_v<T>, has_infinity = false;
    static constexpr int digits = !is_integer ? 0
                                  : is_same_v<T, bool> ? 1
                                                       : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 30103 / 100000, max_digits10 = 0;

    static constexpr T max() {
        if constexpr (is_integer) return ~0ull >> (64 - digits);
        else return T();
    }

    static constexpr T min() {
        if constexpr (is_signed) return -max() - 1;
        else return T();
    }

    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return T(); }
    static constexpr T infinity() { return T(); }
    static constexpr T quiet_NaN() { return T(); }
};

#define LIMITS(T, NAME, shown) \
    template <> struct __Limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true, \
                              has_infinity = true; \
        static constexpr int digits = NAME##_MANT_DIG, digits10 = NAME##_DIG, \
                             max_digits10 = shown; \
        static constexpr T max() { return NAME##_MAX; } \
        static constexpr T min() { return NAME##_MIN; } \
        static constexpr T lowest() { return -NAME##_MAX; } \
        static constexpr T epsilon() { return NAME##_EPSILON; } \
        static constexpr T denorm_min() { return NAME##_MIN * NAME##_EPSILON; } \
        static constexpr T infinity() { return INFINITY; } \
        static constexpr T quiet_NaN() { return NAN; } \
    };

LIMITS(float, FLT, 9)
LIMITS(double, DBL, 17)
template <typename T> struct numeric_limits : __Limits<remove_cv_t<T>> {};

#define FUNCTOR(name, op, Result) \
    template <typename T = void> struct name { \
        constexpr Result operator()(const T &a, const T &b) const { return a op b; } \
    }; \
    template <> struct name<void> { \
        template <typename A, typename B> \
        constexpr auto operator()(const A &a, const B &b) const { \
            return a op b; \
        } \
    };

FUNCTOR(plus, +, T)
FUNCTOR(minus, -, T)
FUNCTOR(multiplies, *, T)
FUNCTOR(divides, /, T)
FUNCTOR(bit_xor, ^, T)
FUNCTOR(less, <, bool)
FUNCTOR(greater, >, bool)
FUNCTOR(equal_to, ==, bool)
FUNCTOR(less_equal, <=, bool)
FUNCTOR(greater_equal, >=, bool)
FUNCTOR(not_equal_to, !=, bool)
FUNCTOR(modulus, %, T)
FUNCTOR(logical_and, &&, bool)
FUNCTOR(logical_or, ||, bool)

template <typename T> struct negate {
    constexpr T operator()(const T &a) const { return -a; }
};

template <typename A, typename B>
using common_type_t = decay_t<decltype(true ? declval<A>() : declval<B>())>;
}

#undef STRIP
#undef STRIPS
#undef TRAIT
#undef IS
#undef LIMITS
#undef FUNCTOR
