// <random>. The engines and distributions give the numbers of GCC's library.

namespace std {
// This device gives the same numbers in every run, so that runs repeat.
struct random_device {
    unsigned __state = 0;
    unsigned operator()() { return __state = __state * 1664525 + 1013904223; }
};

template <unsigned long Factor> struct __Congruential {
    typedef unsigned long result_type;
    unsigned long __state;
    explicit __Congruential(unsigned long start = 1) { seed(start); }
    void seed(unsigned long start = 1) { __state = std::max(start % 2147483647, 1ul); }
    static constexpr unsigned long min() { return 1; }
    static constexpr unsigned long max() { return 2147483646; }
    unsigned long operator()() { return __state = __state * Factor % 2147483647; }
};

typedef __Congruential<16807> minstd_rand0, default_random_engine;
typedef __Congruential<48271> minstd_rand;

struct mt19937 {
    typedef unsigned long result_type;
    unsigned __words[624], __next;
    explicit mt19937(unsigned long start = 5489) { seed(start); }

    void seed(unsigned start = 5489) {
        for (unsigned i = 0; i < 624; i++) {
            __words[i] = start;
            start = 1812433253 * (start ^ start >> 30) + i + 1;
        }
        __next = 0;
    }

    static constexpr unsigned long min() { return 0; }
    static constexpr unsigned long max() { return 0xffffffff; }

    unsigned long operator()() {
        unsigned at = __next, after = __next = (at + 1) % 624;
        unsigned y = __words[at] & 0x80000000 | __words[after] & 0x7fffffff;
        y = __words[at] = __words[(at + 397) % 624] ^ y >> 1 ^ (y & 1) * 0x9908b0df;
        y ^= y >> 11;
        y ^= y << 7 & 0x9d2c5680;
        y ^= y << 15 & 0xefc60000;
        return y ^ y >> 18;
    }
};

// Draws a number from 0 up to 1. A double takes two draws.
template <typename T, typename Engine> T __fraction(Engine &engine) {
    constexpr double range = Engine::max() - Engine::min() + 1.0;
    T value = engine() - Engine::min(), scale = range;
    if constexpr (sizeof(T) == 8) {
        value += (engine() - Engine::min()) * scale;
        scale *= range;
    }
    return value / scale < 1 ? value / scale : 1 - numeric_limits<T>::epsilon() / 2;
}

// Draws an integer from 0 to `most`, both included.
template <typename Engine> unsigned long __up_to(Engine &engine, unsigned long most) {
    constexpr unsigned long range = Engine::max() - Engine::min();
    unsigned long value;
    if (most == range) return engine() - Engine::min();
    if (most > range) {
        unsigned long high;
        do {
            high = (range + 1) * __up_to(engine, most / (range + 1));
            value = high + (engine() - Engine::min());
        } while (value > most || value < high);
        return value;
    }
    if constexpr (range == 0xffffffff) {
        do value = engine() * (most + 1);
        while ((unsigned)value < -(unsigned)(most + 1) % (unsigned)(most + 1));
        return value >> 32;
    }
    do value = (engine() - Engine::min()) / (range / (most + 1));
    while (value > most);
    return value;
}

template <typename T = int> struct uniform_int_distribution {
    T __low, __high;
    explicit uniform_int_distribution(T low = 0, T high = numeric_limits<T>::max())
        : __low(low), __high(high) {}

    template <typename Engine> T operator()(Engine &engine) {
        return __low + __up_to(engine, (unsigned long)__high - __low);
    }
};

template <typename T = double> struct uniform_real_distribution {
    T __low, __high;
    explicit uniform_real_distribution(T low = 0, T high = 1) : __low(low), __high(high) {}

    template <typename Engine> T operator()(Engine &engine) {
        return __fraction<T>(engine) * (__high - __low) + __low;
    }
};

struct bernoulli_distribution {
    double __chance;
    explicit bernoulli_distribution(double chance = 0.5) : __chance(chance) {}

    template <typename Engine> bool operator()(Engine &engine) {
        return __fraction<double>(engine) < __chance;
    }
};

// Normal numbers come from Marsaglia's polar method, which gives two at a time.
template <typename T = double> struct normal_distribution {
    T __mean, __deviation, __spare = 0;
    bool __has_spare = false;
    explicit normal_distribution(T mean = 0, T deviation = 1)
        : __mean(mean), __deviation(deviation) {}

    template <typename Engine> T operator()(Engine &engine) {
        if (std::exchange(__has_spare, !__has_spare)) return __spare * __deviation + __mean;
        T x, y, square;
        do {
            x = 2.0 * __fraction<T>(engine) - 1;
            y = 2.0 * __fraction<T>(engine) - 1;
            square = x * x + y * y;
        } while (square > 1 || square == 0);
        T scale = sqrt(-2 * log(square) / square);
        __spare = x * scale;
        return y * scale * __deviation + __mean;
    }
};

// Where one draw has room for two positions, the shuffle takes both from it, as GCC's does.
template <typename T, typename Engine> void shuffle(T *first, T *last, Engine &&engine) {
    size_t count = last - first, at = 1;
    bool draws_pairs = count > 0 && (engine.max() - engine.min()) / count >= count;
    for (; at < count && (!draws_pairs || (count - at) % 2); at++)
        swap(first[at], first[__up_to(engine, at)]);
    for (; at < count; at += 2) {
        size_t both = __up_to(engine, (at + 1) * (at + 2) - 1);
        swap(first[at], first[both / (at + 2)]);
        swap(first[at + 1], first[both % (at + 2)]);
    }
}
}
