// <cuda/barrier> and <cuda/pipeline>, on top of atomics and asynchronous copies.

namespace cuda {

struct __NoCompletion {
    BOTH void operator()() const {}
};

template <thread_scope Scope, typename Completion = __NoCompletion> struct barrier {
    typedef unsigned long long arrival_token;
    // The high half of the state counts phases, and the low half the arrivals that this one lacks.
    atomic<unsigned long long, Scope> __state;
    atomic<unsigned, Scope> __expected;
    Completion __completion;

    barrier() = default;
    BOTH barrier(ptrdiff_t expected, Completion completion = Completion())
        : __state(expected), __expected(expected), __completion(completion) {}

    friend BOTH void init(barrier *made, ptrdiff_t expected) {
        made->__state.__value = expected, made->__expected.__value = expected;
    }

    friend BOTH void init(barrier *made, ptrdiff_t expected, Completion completion) {
        new (made) barrier(expected, completion);
    }

    static constexpr BOTH ptrdiff_t max() { return (1 << 20) - 1; }

    BOTH arrival_token arrive(ptrdiff_t count = 1) {
        __is_on_gpu() ? __await_copies_of(this) : (void)0;
        arrival_token before = __state.fetch_sub(count, memory_order_release);
        if ((unsigned)before == count) {
            __acquire<Scope>(memory_order_acquire);
            __completion();
            __state.fetch_add((1ull << 32) + __expected.load(memory_order_relaxed),
                              memory_order_release);
        }
        return before >> 32;
    }

    BOTH void wait(arrival_token phase) const {
        while (__state.load(memory_order_relaxed) >> 32 == phase) {
        }
        __acquire<Scope>(memory_order_acquire);
    }

    BOTH void wait_parity(bool parity) const {
        while ((__state.load(memory_order_relaxed) >> 32 & 1) == parity) {
        }
        __acquire<Scope>(memory_order_acquire);
    }

    BOTH void arrive_and_wait() { wait(arrive()); }
    BOTH void arrive_and_drop() { __expected.fetch_sub(1, memory_order_relaxed), arrive(); }
};

namespace std {
template <typename Completion = __NoCompletion>
using barrier = cuda::barrier<thread_scope_system, Completion>;
}

enum class pipeline_role { producer, consumer };

// Producers fill a stage once it is consumed, and consumers read it once it is produced.
struct __Stage { barrier<thread_scope_block> produced, consumed; };

template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {
    __Stage __stages[Stages];
};

template <thread_scope Scope> struct pipeline {
    __Stage *__stages;
    unsigned __stage_count;
    // Where every thread has both roles, it can put off waiting for its copies until it needs them.
    bool __has_both_roles;
    unsigned __committed, __awaited, __released;

    __device__ __Stage &__stage(unsigned number) { return __stages[number % __stage_count]; }

    __device__ void producer_acquire() {
        if (__committed >= __stage_count)
            __stage(__committed).consumed.wait_parity((__committed / __stage_count - 1) % 2);
    }

    __device__ void producer_commit() {
        __pipeline_commit();
        if (!__has_both_roles) __pipeline_wait_prior(0), __stage(__committed).produced.arrive();
        __committed++;
    }

    __device__ void consumer_wait() {
        if (__has_both_roles && __awaited == __released) {
            __pipeline_wait_prior(__committed - ++__awaited);
            __stage(__released).produced.arrive();
        }
        __stage(__released).produced.wait_parity(__released / __stage_count % 2);
    }

    __device__ void consumer_release() { __stage(__released++).consumed.arrive(); }
    __device__ bool quit() { return false; }
};

template <> struct pipeline<thread_scope_thread> {
    unsigned __in_flight;
    __device__ void producer_acquire() {}
    __device__ void producer_commit() { __pipeline_commit(), __in_flight++; }

    __device__ void consumer_wait() {
        if (__in_flight) __pipeline_wait_prior(--__in_flight);
    }

    __device__ void consumer_release() {}
    __device__ bool quit() { return true; }
};

template <unsigned char LatestGroups>
__device__ void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &pipe) {
    __pipeline_wait_prior(LatestGroups),
        pipe.__in_flight = min(pipe.__in_flight, (unsigned)LatestGroups);
}

__device__ pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <typename Group, thread_scope Scope, unsigned char Stages>
__device__ pipeline<Scope> __make_pipeline(const Group &group,
                                           pipeline_shared_state<Scope, Stages> *state,
                                           unsigned producers, unsigned consumers) {
    for (unsigned stage = group.thread_rank(); stage < Stages; stage += group.size()) {
        init(&state->__stages[stage].produced, producers);
        init(&state->__stages[stage].consumed, consumers);
    }
    group.sync();
    return {state->__stages, Stages, producers + consumers > group.size()};
}

template <typename Group, thread_scope Scope, unsigned char Stages>
__device__ pipeline<Scope> make_pipeline(const Group &group,
                                         pipeline_shared_state<Scope, Stages> *state) {
    return __make_pipeline(group, state, group.size(), group.size());
}

template <typename Group, thread_scope Scope, unsigned char Stages>
__device__ pipeline<Scope> make_pipeline(const Group &group,
                                         pipeline_shared_state<Scope, Stages> *state,
                                         size_t producers) {
    return __make_pipeline(group, state, producers, group.size() - producers);
}

template <typename Group, thread_scope Scope, unsigned char Stages>
__device__ pipeline<Scope> make_pipeline(const Group &group,
                                         pipeline_shared_state<Scope, Stages> *state,
                                         pipeline_role role) {
    unsigned &count = state->__stages[0].produced.__expected.__value;
    if (group.thread_rank() == 0) count = 0;
    group.sync();
    atomicAdd(&count, role == pipeline_role::producer);
    group.sync();
    size_t producers = count;
    group.sync();
    return make_pipeline(group, state, producers);
}

template <thread_scope Scope, typename Completion>
__device__ const void *__awaiter(barrier<Scope, Completion> &awaiter) {
    return &awaiter;
}

template <thread_scope Scope> __device__ const void *__awaiter(pipeline<Scope> &) {
    return nullptr;
}

template <typename Group, typename T, typename Size, typename Awaiter>
__device__ void memcpy_async(const Group &group, T *to, const void *from, Size bytes,
                             Awaiter &awaiter) {
    __copy_share<__Alignment<T, Size>::value>(to, from, bytes, group.thread_rank(), group.size(),
                                              __awaiter(awaiter));
}

template <typename T, typename Size, typename Awaiter>
__device__ void memcpy_async(T *to, const void *from, Size bytes, Awaiter &awaiter) {
    __copy_share<__Alignment<T, Size>::value>(to, from, bytes, 0, 1, __awaiter(awaiter));
}

template <thread_scope Scope, typename Completion>
__device__ void pipeline_producer_commit(pipeline<thread_scope_thread> &,
                                         barrier<Scope, Completion> &) {
    __pipeline_commit(), __pipeline_wait_prior(0);
}
}

// <cuda_awbarrier_primitives.h>
typedef cuda::barrier<cuda::thread_scope_block> __mbarrier_t;
typedef __mbarrier_t::arrival_token __mbarrier_token_t;
__device__ unsigned __mbarrier_maximum_count() { return __mbarrier_t::max(); }

__device__ void __mbarrier_init(__mbarrier_t *barrier, unsigned expected) {
    init(barrier, expected);
}

__device__ void __mbarrier_inval(__mbarrier_t *barrier) {}
__device__ __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) { return barrier->arrive(); }

__device__ __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
    return barrier->__expected.fetch_sub(1, cuda::memory_order_relaxed), barrier->arrive();
}

__device__ bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t phase) {
    if (barrier->__state.load(cuda::memory_order_relaxed) >> 32 == phase) return false;
    return barrier->wait(phase), true;
}

__device__ bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t phase,
                                    unsigned nanoseconds) {
    return __mbarrier_test_wait(barrier, phase);
}

__device__ void __pipeline_arrive_on(__mbarrier_t *barrier) {
    __pipeline_commit(), __pipeline_wait_prior(0);
}
