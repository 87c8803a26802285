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
template <bool Holds, typename A, typename B> using conditional_t = typename conditional<Holds, A, B>::type;

#define STRIP(name) template <typename T> struct name { typedef T type; }; template <typename T> using name##_t = typename name<T>::type;
#define STRIPS(name, pattern) template <typename T> struct name<pattern> { typedef T type; };
STRIP(remove_reference) STRIPS(remove_reference, T &) STRIPS(remove_reference, T &&)
STRIP(remove_const) STRIPS(remove_const, const T) STRIP(remove_pointer) STRIPS(remove_pointer, T *)
template <typename T> struct decay { typedef remove_const_t<remove_reference_t<T>> type; };
template <typename T, size_t N> struct decay<T[N]> { typedef T *type; };
template <typename T, size_t N> struct decay<T (&)[N]> { typedef T *type; };
template <typename T> using decay_t = typename decay<T>::type;

#define TRAIT(name, holds) template <typename T> constexpr bool name##_v = holds; \
    template <typename T> struct name : integral_constant<bool, name##_v<T>> {};
#define IS(U) is_same_v<remove_const_t<T>, U>
TRAIT(is_floating_point, IS(float) || IS(double))
TRAIT(is_unsigned, IS(bool) || IS(unsigned char) || IS(unsigned short) || IS(unsigned) || IS(unsigned long) || IS(unsigned long long))
TRAIT(is_signed, is_floating_point_v<T> || IS(char) || IS(signed char) || IS(short) || IS(int) || IS(long) || IS(long long))
TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
TRAIT(is_pointer, !IS(remove_pointer_t<remove_const_t<T>>))

template <typename T> T &&declval();
template <typename T> constexpr remove_reference_t<T> &&move(T &&value) { return static_cast<remove_reference_t<T> &&>(value); }
template <typename T> constexpr T &&forward(remove_reference_t<T> &value) { return static_cast<T &&>(value); }
template <typename T> constexpr void swap(T &a, T &b) { T kept = std::move(a); a = std::move(b); b = std::move(kept); }
template <typename T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) { for (size_t i = 0; i < N; i++) swap(a[i], b[i]); }
template <typename T, typename U> constexpr T exchange(T &place, U &&value) { T old = std::move(place); place = std::forward<U>(value); return old; }

template <typename A, typename B> struct pair {
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <typename C, typename D> constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {}
    constexpr bool operator==(const pair &other) const { return first == other.first && second == other.second; }
    constexpr bool operator!=(const pair &other) const { return !(*this == other); }
    constexpr bool operator<(const pair &other) const { return first < other.first || !(other.first < first) && second < other.second; }
    constexpr bool operator>(const pair &other) const { return other < *this; }
};
template <typename A, typename B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <typename T> struct numeric_limits {
    static constexpr bool is_integer = is_integral_v<T>, is_signed = is_signed_v<T>;
    static constexpr int digits = is_same_v<T, bool> ? 1 : 8 * sizeof(T) - is_signed, digits10 = digits * 30103 / 100000;
    static constexpr T max() { return ~0ull >> (64 - digits); }
    static constexpr T min() { return is_signed ? -max() - 1 : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
};
#define LIMITS(T, NAME, shown) template <> struct numeric_limits<T> { \
    static constexpr bool is_integer = false, is_signed = true; \
    static constexpr int digits = NAME##_MANT_DIG, digits10 = NAME##_DIG, max_digits10 = shown; \
    static constexpr T max() { return NAME##_MAX; } \
    static constexpr T min() { return NAME##_MIN; } \
    static constexpr T lowest() { return -NAME##_MAX; } \
    static constexpr T epsilon() { return NAME##_EPSILON; } \
    static constexpr T infinity() { return INFINITY; } \
    static constexpr T quiet_NaN() { return NAN; } };
LIMITS(float, FLT, 9) LIMITS(double, DBL, 17)

#define FUNCTOR(name, op, Result) template <typename T = void> struct name { \
        constexpr Result operator()(const T &a, const T &b) const { return a op b; } }; \
    template <> struct name<void> { \
        template <typename A, typename B> constexpr auto operator()(const A &a, const B &b) const { return a op b; } };
FUNCTOR(plus, +, T) FUNCTOR(minus, -, T) FUNCTOR(multiplies, *, T) FUNCTOR(divides, /, T) FUNCTOR(bit_xor, ^, T)
FUNCTOR(less, <, bool) FUNCTOR(greater, >, bool) FUNCTOR(equal_to, ==, bool)
}

#undef STRIP
#undef STRIPS
#undef TRAIT
#undef IS
#undef LIMITS
#undef FUNCTOR
