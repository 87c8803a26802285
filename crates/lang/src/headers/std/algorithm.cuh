// <algorithm>, <numeric> and <iterator>. I is an iterator to read through, and O one to write
// through.

// `std::min`, `std::max` and `std::clamp` give numbers by value here. Where a program needs the
// reference that C++ gives, the checker calls these instead.
template <typename T> constexpr const T &__lesser(const T &a, const T &b) { return b < a ? b : a; }
template <typename T> constexpr const T &__greater(const T &a, const T &b) { return a < b ? b : a; }

template <typename T> constexpr const T &__clamped(const T &value, const T &low, const T &high) {
    return value < low ? low : high < value ? high : value;
}

namespace std {
template <typename R> constexpr auto begin(R &range) { return __begin(range); }
template <typename R> constexpr auto end(R &range) { return __end(range); }

template <typename R> constexpr size_t size(const R &range) {
    return __end(range) - __begin(range);
}

template <typename I> constexpr long distance(I first, I last) { return last - first; }
template <typename I> constexpr I next(I at, long by = 1) { return at + by; }
template <typename I> constexpr I prev(I at, long by = 1) { return at - by; }
template <typename I> constexpr void advance(I &at, long by) { at = at + by; }

template <typename C> struct back_insert_iterator {
    C *container;
    back_insert_iterator &operator*() { return *this; }
    back_insert_iterator &operator++() { return *this; }
    back_insert_iterator operator++(int) { return *this; }
    void operator=(const typename C::value_type &value) { container->push_back(value); }
};

template <typename C> back_insert_iterator<C> back_inserter(C &container) { return {&container}; }

template <typename I, typename Less = less<>>
constexpr I min_element(I first, I last, Less is_less = {}) {
    I best = first;
    for (; first != last; ++first)
        if (is_less(*first, *best)) best = first;
    return best;
}

template <typename I, typename Less = less<>>
constexpr I max_element(I first, I last, Less is_less = {}) {
    return std::min_element(first, last,
                            [&](const auto &a, const auto &b) { return is_less(b, a); });
}

template <typename I> pair<I, I> minmax_element(I first, I last) {
    // Of equal largest elements, this gives the last.
    return {std::min_element(first, last),
            std::min_element(first, last, [](auto &&a, auto &&b) { return !(a < b); })};
}

template <typename T> using __IfNumber = enable_if_t<is_arithmetic_v<T>, T>;
template <typename T> using __UnlessNumber = enable_if_t<!is_arithmetic_v<T>, const T &>;
template <typename T> constexpr __IfNumber<T> min(T a, T b) { return b < a ? b : a; }
template <typename T> constexpr __IfNumber<T> max(T a, T b) { return a < b ? b : a; }

template <typename T> constexpr __UnlessNumber<T> min(const T &a, const T &b) {
    return b < a ? b : a;
}

template <typename T> constexpr __UnlessNumber<T> max(const T &a, const T &b) {
    return a < b ? b : a;
}

template <typename T, typename Less> constexpr const T &min(const T &a, const T &b, Less is_less) {
    return is_less(b, a) ? b : a;
}

template <typename T, typename Less> constexpr const T &max(const T &a, const T &b, Less is_less) {
    return is_less(a, b) ? b : a;
}

template <typename T> constexpr pair<T, T> minmax(T a, T b) {
    return {b < a ? b : a, b < a ? a : b};
}

template <typename T> constexpr T min(initializer_list<T> all) {
    return *std::min_element(all.begin(), all.end());
}

template <typename T> constexpr T max(initializer_list<T> all) {
    return *std::max_element(all.begin(), all.end());
}

template <typename T> constexpr __IfNumber<T> clamp(T value, T low, T high) {
    return value < low ? low : high < value ? high : value;
}

template <typename T>
constexpr __UnlessNumber<T> clamp(const T &value, const T &low, const T &high) {
    return __clamped(value, low, high);
}

template <typename T> constexpr T gcd(T a, T b) { return b ? gcd<T>(b, a % b) : a < 0 ? -a : a; }

template <typename T> constexpr T lcm(T a, T b) {
    return a && b ? gcd<T>(a / gcd(a, b) * b, 0) : 0;
}

template <typename I, typename F> F for_each(I first, I last, F f) {
    for (; first != last; ++first) f(*first);
    return f;
}

template <typename O, typename T> void fill(O first, O last, const T &value) {
    for (; first != last; ++first) *first = value;
}

template <typename O, typename T> O fill_n(O first, size_t count, const T &value) {
    for (; count; --count, ++first) *first = value;
    return first;
}

template <typename O, typename F> void generate(O first, O last, F f) {
    for (; first != last; ++first) *first = f();
}

template <typename O, typename F> O generate_n(O first, size_t count, F f) {
    for (; count; --count, ++first) *first = f();
    return first;
}

template <typename O, typename T> void iota(O first, O last, T value) {
    for (; first != last; ++first, ++value) *first = value;
}

template <typename I, typename O> O copy(I first, I last, O to) {
    for (; first != last; ++first, ++to) *to = *first;
    return to;
}

template <typename I, typename O> O copy_n(I first, size_t count, O to) {
    return std::copy(first, first + count, to);
}

template <typename I, typename O, typename F> O copy_if(I first, I last, O to, F test) {
    for (; first != last; ++first)
        if (test(*first)) {
            *to = *first;
            ++to;
        }
    return to;
}

template <typename I, typename F> I remove_if(I first, I last, F test) {
    while (first != last && !test(*first)) ++first;
    I kept = first;
    if (first == last) return kept;
    while (++first != last)
        if (!test(*first)) *kept++ = std::move(*first);
    return kept;
}

using ::remove;

template <typename I, typename T> I remove(I first, I last, const T &value) {
    return std::remove_if(first, last, [&](auto &&it) { return it == value; });
}

template <typename I> I unique(I first, I last) {
    if (first == last) return last;
    I kept = first;
    while (++first != last)
        if (!(*kept == *first) && ++kept != first) *kept = std::move(*first);
    return ++kept;
}

template <typename I, typename O, typename F> O transform(I first, I last, O to, F f) {
    for (; first != last; ++first, ++to) *to = f(*first);
    return to;
}

template <typename I, typename J, typename O, typename F>
O transform(I first, I last, J other, O to, F f) {
    for (; first != last; ++first, ++other, ++to) *to = f(*first, *other);
    return to;
}

template <typename I> void reverse(I first, I last) {
    for (; first != last && first != --last; ++first) swap(*first, *last);
}

template <typename I> void random_shuffle(I first, I last) {
    for (long i = 1; i < last - first; i++) swap(first[i], first[rand() % (i + 1)]);
}

template <typename I, typename F> I partition(I first, I last, F test) {
    for (;; ++first) {
        while (first != last && test(*first)) ++first;
        do {
            if (first == last || first == --last) return first;
        } while (!test(*last));
        swap(*first, *last);
    }
}

template <typename I> I rotate(I first, I middle, I last) {
    std::reverse(first, middle);
    std::reverse(middle, last);
    std::reverse(first, last);
    return first + (last - middle);
}

template <typename I, typename T> void replace(I first, I last, const T &old, const T &value) {
    for (; first != last; ++first)
        if (*first == old) *first = value;
}

template <typename I, typename F> I find_if(I first, I last, F test) {
    while (first != last && !test(*first)) ++first;
    return first;
}

template <typename I, typename T> I find(I first, I last, const T &value) {
    while (first != last && !(*first == value)) ++first;
    return first;
}

template <typename I, typename F> long count_if(I first, I last, F test) {
    long count = 0;
    for (; first != last; ++first) count += !!test(*first);
    return count;
}

template <typename I, typename T> long count(I first, I last, const T &value) {
    return std::count_if(first, last, [&](auto &&it) { return it == value; });
}

template <typename I, typename F> bool any_of(I first, I last, F test) {
    return std::find_if(first, last, test) != last;
}

template <typename I, typename F> bool none_of(I first, I last, F test) {
    return !std::any_of(first, last, test);
}

template <typename I, typename F> bool all_of(I first, I last, F test) {
    return std::none_of(first, last, [&](auto &&it) { return !test(it); });
}

template <typename I, typename J, typename Same = equal_to<>>
pair<I, J> mismatch(I first, I last, J other, Same is_same = {}) {
    while (first != last && is_same(*first, *other)) ++first, ++other;
    return {first, other};
}

template <typename I, typename J, typename Same = equal_to<>>
bool equal(I first, I last, J other, Same is_same = {}) {
    return std::mismatch(first, last, other, is_same).first == last;
}

template <typename I, typename J> bool equal(I first, I last, J *other, J *end) {
    return last - first == end - other && std::equal(first, last, other);
}

template <typename I, typename F> I partition_point(I first, I last, F test) {
    while (first != last) {
        I middle = first + (last - first) / 2;
        if (test(*middle)) first = middle + 1;
        else last = middle;
    }
    return first;
}

template <typename I, typename T, typename Less = less<>>
I lower_bound(I first, I last, const T &value, Less is_less = {}) {
    return std::partition_point(first, last, [&](auto &&it) { return is_less(it, value); });
}

template <typename I, typename T, typename Less = less<>>
I upper_bound(I first, I last, const T &value, Less is_less = {}) {
    return std::partition_point(first, last, [&](auto &&it) { return !is_less(value, it); });
}

template <typename I, typename T> bool binary_search(I first, I last, const T &value) {
    return std::lower_bound(first, last, value) != std::upper_bound(first, last, value);
}

template <typename I, typename Less = less<>> bool is_sorted(I first, I last, Less is_less = {}) {
    return first == last ||
           std::equal(first + 1, last, first, [&](auto &&a, auto &&b) { return !is_less(a, b); });
}

template <typename I, typename J, typename O, typename Less = less<>>
O merge(I a, I a_end, J b, J b_end, O to, Less is_less = {}) {
    for (; a != a_end && b != b_end; ++to) *to = is_less(*b, *a) ? *b++ : *a++;
    return std::copy(b, b_end, std::copy(a, a_end, to));
}

template <typename I, typename T> T accumulate(I first, I last, T sum) {
    for (; first != last; ++first) sum = sum + *first;
    return sum;
}

template <typename I, typename T, typename F> T accumulate(I first, I last, T sum, F f) {
    for (; first != last; ++first) sum = f(sum, *first);
    return sum;
}

template <typename I, typename T = decay_t<decltype(*declval<I>())>, typename F = plus<>>
T reduce(I first, I last, T sum = {}, F f = {}) {
    // C++ leaves the order open, and GCC's library takes four at a time.
    for (; last - first >= 4; first = first + 4)
        sum = f(sum, T(f(T(f(first[0], first[1])), T(f(first[2], first[3])))));
    return std::accumulate(first, last, sum, f);
}

template <typename I, typename T, typename F, typename G>
T transform_reduce(I first, I last, T sum, F f, G each) {
    for (; last - first >= 4; first = first + 4)
        sum = f(sum,
                T(f(T(f(each(first[0]), each(first[1]))), T(f(each(first[2]), each(first[3]))))));
    for (; first != last; ++first) sum = f(sum, each(*first));
    return sum;
}

template <typename I, typename J, typename T> T inner_product(I first, I last, J other, T sum) {
    for (; first != last; ++first, ++other) sum = sum + *first * *other;
    return sum;
}

template <typename I, typename O, typename T, typename F = plus<>>
O exclusive_scan(I first, I last, O to, T sum, F f = {}) {
    return std::transform(first, last, to,
                          [&](auto &&it) { return std::exchange(sum, f(sum, it)); });
}

template <typename I, typename O, typename F = plus<>>
O inclusive_scan(I first, I last, O to, F f = {}) {
    if (first == last) return to;
    auto sum = *first;
    *to = sum;
    return std::transform(++first, last, ++to, [&](auto &&it) { return sum = f(sum, it); });
}

template <typename I, typename O, typename F = plus<>>
O partial_sum(I first, I last, O to, F f = {}) {
    return std::inclusive_scan(first, last, to, f);
}
}
