// <chrono>, on modelled time.

namespace std {
template <long Numerator, long Denominator = 1> struct ratio {
    static constexpr long num = Numerator, den = Denominator;
};

typedef ratio<1, 1000> milli;
typedef ratio<1, 1000000> micro;
typedef ratio<1, 1000000000> nano;

namespace chrono {
template <typename Count, typename Period = ratio<1>> struct duration {
    typedef Count rep;
    typedef Period period;
    Count __count;
    constexpr duration() : __count(0) {}
    constexpr explicit duration(Count count) : __count(count) {}

    template <typename C, typename P> constexpr duration(duration<C, P> other) {
        constexpr long up = P::num * Period::den, down = P::den * Period::num,
                       common = gcd(up, down);
        __count = (other.__count + Count()) * (up / common) / (down / common);
    }

    static constexpr duration zero() { return duration(); }
    constexpr Count count() const { return __count; }

    duration &operator+=(duration other) {
        __count += other.__count;
        return *this;
    }

    duration &operator-=(duration other) {
        __count -= other.__count;
        return *this;
    }

    duration &operator/=(Count by) {
        __count /= by;
        return *this;
    }

#define MIXED(op) \
    template <typename C, typename P> auto operator op(duration<C, P> other) const { \
        typedef duration<decltype(Count() + C()), \
                         conditional_t<(P::num * Period::den < Period::num * P::den), P, Period>> \
            Common; \
        return RESULT(Common(*this).__count op Common(other).__count); \
    }

#define RESULT Common
    MIXED(+)
    MIXED(-)
#undef RESULT
#define RESULT
    MIXED(/)
    MIXED(<)
    MIXED(>)
    MIXED(<=)
    MIXED(>=)
    MIXED(==)
    MIXED(!=)

#define SCALED(op) \
    template <typename T> auto operator op(T by) const { \
        return duration<decltype(Count() + by), Period>(__count op by); \
    }

    SCALED(*)
    SCALED(/)
};

typedef duration<long, nano> nanoseconds;
typedef duration<long, micro> microseconds;
typedef duration<long, milli> milliseconds;
typedef duration<long> seconds;
typedef duration<long, ratio<60>> minutes;

template <typename To, typename C, typename P> constexpr To duration_cast(duration<C, P> from) {
    return To(from);
}

struct __Instant {
    long __since_start;
    nanoseconds time_since_epoch() const { return nanoseconds(__since_start); }

    nanoseconds operator-(__Instant other) const {
        return nanoseconds(__since_start - other.__since_start);
    }

    bool operator<(__Instant other) const { return __since_start < other.__since_start; }
};

template <typename Clock, typename Duration = nanoseconds> using time_point = __Instant;

struct steady_clock {
    typedef __Instant time_point;
    typedef nanoseconds duration;
    static __Instant now() { return {__nanoseconds()}; }
};

typedef steady_clock system_clock, high_resolution_clock;
}

namespace this_thread {
void sleep_for(chrono::nanoseconds time) { __nanoseconds(time.count()); }
}
}

#undef MIXED
#undef RESULT
#undef SCALED
