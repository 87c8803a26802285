// <cuda/atomic>, <cuda/semaphore> and <cuda/latch>. A memory order becomes a fence before or after
// a plain atomic, because fences are what the race checker follows.

BOTH bool __is_on_gpu() asm("IsOnGpu");

namespace cuda {
namespace std {
enum memory_order {
    memory_order_relaxed,
    memory_order_consume,
    memory_order_acquire,
    memory_order_release,
    memory_order_acq_rel,
    memory_order_seq_cst
};
}

using std::memory_order;
using std::memory_order_relaxed;
using std::memory_order_consume;
using std::memory_order_acquire;
using std::memory_order_release;
using std::memory_order_acq_rel;
using std::memory_order_seq_cst;

enum thread_scope {
    thread_scope_system,
    thread_scope_device,
    thread_scope_block,
    thread_scope_thread = 10
};

template <int Bytes> struct __Bits {
    static_assert(Bytes == 0, "atomics of other than 1, 2, 4 or 8 bytes are");
};

template <> struct __Bits<1> { typedef unsigned char type; };
template <> struct __Bits<2> { typedef unsigned short type; };
template <> struct __Bits<4> { typedef unsigned type; };
template <> struct __Bits<8> { typedef unsigned long long type; };
template <typename To, typename From> BOTH To __same_bits(From value) { return *(To *)&value; }

// The type that can be added to a T. A pointer moves by objects, and the hardware adds their bytes.
template <typename T> struct __Difference { typedef T type; };
template <typename T> struct __Difference<T *> { typedef ptrdiff_t type; };

// Defines a struct that has the hardware's fence and atomics for one scope.
#define SCOPE(Name, scope) \
    struct Name { \
        static __device__ void fence() asm("Fence " scope); \
        template <typename U> \
        static __device__ U exchange(U *at, U value) asm("Atomic " scope " Exchange"); \
        template <typename U> \
        static __device__ U swap(U *at, U expected, U value) \
            asm("Atomic " scope " CompareAndSwap"); \
        template <typename U> static __device__ U *add(U **at, ptrdiff_t count) { \
            return (U *)add((ptrdiff_t *)at, count * (ptrdiff_t)sizeof(U)); \
        } \
        UPDATE(add, float, "AddF32", scope) \
        UPDATE(add, double, "AddF64", scope) \
        BITWISE(add, "Add", scope) \
        BITWISE(bit_and, "And", scope) \
        BITWISE(bit_or, "Or", scope) \
        BITWISE(bit_xor, "Xor", scope) \
        EXTREME(least, "Min", scope) \
        EXTREME(most, "Max", scope) \
    };

#define UPDATE(name, U, op, scope) \
    static __device__ U name(U *at, U value) asm("Atomic " scope " " op);

#define BITWISE(name, op, scope) \
    UPDATE(name, int, op "32", scope) \
    UPDATE(name, unsigned, op "32", scope) \
    template <typename U> UPDATE(name, U, op "64", scope)

#define EXTREME(name, op, scope) \
    UPDATE(name, int, op "I32", scope) \
    UPDATE(name, long, op "I64", scope) \
    UPDATE(name, long long, op "I64", scope) \
    UPDATE(name, unsigned, op "U32", scope) \
    UPDATE(name, unsigned long, op "U64", scope) \
    UPDATE(name, unsigned long long, op "U64", scope) \
    UPDATE(name, float, op "F32", scope) \
    UPDATE(name, double, op "F64", scope)

SCOPE(__InBlock, "Block")
SCOPE(__InDevice, "Device")
#undef SCOPE
#undef UPDATE
#undef BITWISE
#undef EXTREME

template <thread_scope Scope> struct __In { typedef __InDevice type; };
template <> struct __In<thread_scope_block> { typedef __InBlock type; };

BOTH void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
    order == memory_order_relaxed || scope == thread_scope_thread ? (void)0
    : __is_on_gpu() ? (scope == thread_scope_block ? __InBlock::fence() : __InDevice::fence())
                    : (void)0;
}

template <thread_scope Scope> BOTH void __fence_if(bool is_needed) {
    __is_on_gpu() ? (is_needed ? __In<Scope>::type::fence() : (void)0) : (void)0;
}

template <thread_scope Scope> BOTH void __release(memory_order order) {
    __fence_if<Scope>(order >= memory_order_release);
}

template <thread_scope Scope> BOTH void __acquire(memory_order order) {
    __fence_if<Scope>(order != memory_order_relaxed && order != memory_order_release);
}

// The host has one thread here, so a load and a store make an atomic.
#define FETCH(name, on_gpu, operand, on_host) \
    BOTH T fetch_##name(difference_type value, memory_order order = memory_order_seq_cst) CONST { \
        __release<Scope>(order); \
        T old; \
        __is_on_gpu() ? (void)(old = __In<Scope>::type::on_gpu(ADDRESS, difference_type(operand))) \
                      : (void)(old = *(volatile T *)ADDRESS, *(volatile T *)ADDRESS = on_host); \
        __acquire<Scope>(order); \
        return old; \
    }

// The members that `atomic` and `atomic_ref` share. Each of the two defines `ADDRESS` as the place
// of its value, and `CONST` as the qualifier of the members that write there.
#define OPERATIONS \
    typedef T value_type; \
    typedef typename __Difference<T>::type difference_type; \
    typedef typename __Bits<sizeof(T)>::type Bits; \
    static constexpr bool is_always_lock_free = true; \
    BOTH bool is_lock_free() const { return true; } \
    BOTH T load(memory_order order = memory_order_seq_cst) const { \
        T value = *(volatile T *)ADDRESS; \
        __acquire<Scope>(order); \
        return value; \
    } \
    BOTH operator T() const { return load(); } \
    BOTH Bits __exchange(Bits value) CONST { \
        Bits old; \
        __is_on_gpu() \
            ? (void)(old = __In<Scope>::type::exchange((Bits *)ADDRESS, value)) \
            : (void)(old = *(volatile Bits *)ADDRESS, *(volatile Bits *)ADDRESS = value); \
        return old; \
    } \
    BOTH void store(T value, memory_order order = memory_order_seq_cst) CONST { \
        __release<Scope>(order); \
        __exchange(__same_bits<Bits>(value)); \
    } \
    BOTH T operator=(T value) CONST { return store(value), value; } \
    BOTH T exchange(T value, memory_order order = memory_order_seq_cst) CONST { \
        __release<Scope>(order); \
        Bits old = __exchange(__same_bits<Bits>(value)); \
        __acquire<Scope>(order); \
        return __same_bits<T>(old); \
    } \
    BOTH bool compare_exchange_strong(T &expected, T value, \
                                      memory_order order = memory_order_seq_cst, \
                                      memory_order failure = memory_order_seq_cst) CONST { \
        Bits wanted = *(Bits *)&expected, bits = __same_bits<Bits>(value), old; \
        __release<Scope>(order); \
        __is_on_gpu() ? (void)(old = __In<Scope>::type::swap((Bits *)ADDRESS, wanted, bits)) \
                      : (void)(old = *(volatile Bits *)ADDRESS, \
                               old == wanted && (*(volatile Bits *)ADDRESS = bits)); \
        if (old == wanted || failure != memory_order_relaxed) __acquire<Scope>(order); \
        *(Bits *)&expected = old; \
        return old == wanted; \
    } \
    BOTH bool compare_exchange_weak(T &expected, T value, \
                                    memory_order order = memory_order_seq_cst, \
                                    memory_order failure = memory_order_seq_cst) CONST { \
        return compare_exchange_strong(expected, value, order, failure); \
    } \
    FETCH(add, add, value, old + value) \
    FETCH(sub, add, -value, old - value) \
    FETCH(and, bit_and, value, old & value) \
    FETCH(or, bit_or, value, old | value) \
    FETCH(xor, bit_xor, value, old ^ value) \
    FETCH(min, least, value, value < old ? value : old) \
    FETCH(max, most, value, old < value ? value : old) \
    BOTH T operator+=(difference_type value) CONST { return fetch_add(value) + value; } \
    BOTH T operator-=(difference_type value) CONST { return fetch_sub(value) - value; } \
    BOTH T operator&=(T value) CONST { return fetch_and(value) & value; } \
    BOTH T operator|=(T value) CONST { return fetch_or(value) | value; } \
    BOTH T operator^=(T value) CONST { return fetch_xor(value) ^ value; } \
    BOTH T operator++() CONST { return fetch_add(1) + 1; } \
    BOTH T operator--() CONST { return fetch_sub(1) - 1; } \
    BOTH T operator++(int) CONST { return fetch_add(1); } \
    BOTH T operator--(int) CONST { return fetch_sub(1); } \
    BOTH void wait(T old, memory_order order = memory_order_seq_cst) const { \
        while (*(volatile T *)ADDRESS == old) { \
        } \
        __acquire<Scope>(order); \
    } \
    BOTH void notify_one() const {} \
    BOTH void notify_all() const {}

template <typename T, thread_scope Scope = thread_scope_system> struct atomic_ref {
    T *__address;
    BOTH explicit atomic_ref(T &object) : __address(&object) {}
    static constexpr size_t required_alignment = sizeof(T);
#define ADDRESS __address
#define CONST const
    OPERATIONS
#undef ADDRESS
#undef CONST
};

template <typename T, thread_scope Scope = thread_scope_system> struct atomic {
    T __value;
    atomic() = default;
    constexpr BOTH atomic(T value) asm("Construct");
#define ADDRESS (T *)&__value
#define CONST
    OPERATIONS
#undef ADDRESS
#undef CONST
};

#undef FETCH
#undef OPERATIONS

namespace std {
template <typename T> using atomic = cuda::atomic<T>;
template <typename T> using atomic_ref = cuda::atomic_ref<T>;
typedef atomic<int> atomic_int;
typedef atomic<unsigned> atomic_uint;
typedef atomic<bool> atomic_bool;
BOTH void atomic_thread_fence(memory_order order) { cuda::atomic_thread_fence(order); }
template <typename T> BOTH T &&move(T &value) { return static_cast<T &&>(value); }

struct atomic_flag {
    atomic<int> __is_set;
    BOTH bool test(memory_order order = memory_order_seq_cst) const { return __is_set.load(order); }

    BOTH bool test_and_set(memory_order order = memory_order_seq_cst) {
        return __is_set.exchange(1, order);
    }

    BOTH void clear(memory_order order = memory_order_seq_cst) { __is_set.store(0, order); }
};
}

template <thread_scope Scope, ptrdiff_t Most = INT_MAX> struct counting_semaphore {
    atomic<int, Scope> __count;
    counting_semaphore() = default;
    constexpr BOTH counting_semaphore(ptrdiff_t count) : __count(count) {}

    BOTH bool try_acquire() {
        int count = __count.load(memory_order_relaxed);
        return count > 0 && __count.compare_exchange_strong(count, count - 1, memory_order_acquire,
                                                            memory_order_relaxed);
    }

    BOTH void acquire() {
        while (!try_acquire()) {
        }
    }

    BOTH void release(ptrdiff_t count = 1) { __count.fetch_add(count, memory_order_release); }
};

template <thread_scope Scope> using binary_semaphore = counting_semaphore<Scope, 1>;

template <thread_scope Scope> struct latch {
    atomic<int, Scope> __missing;
    latch() = default;
    constexpr BOTH latch(ptrdiff_t count) : __missing(count) {}
    BOTH void count_down(ptrdiff_t count = 1) { __missing.fetch_sub(count, memory_order_release); }
    BOTH bool try_wait() const { return __missing.load(memory_order_acquire) == 0; }

    BOTH void wait() const {
        while (__missing.load(memory_order_relaxed) != 0) {
        }
        __acquire<Scope>(memory_order_acquire);
    }

    BOTH void arrive_and_wait(ptrdiff_t count = 1) { count_down(count), wait(); }
};
}
