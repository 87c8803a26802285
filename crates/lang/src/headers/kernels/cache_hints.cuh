// Loads and stores that tell the caches what to keep. The model takes no hints.

#define LOAD(name) template <typename T> __device__ T name(const T *address) { return *address; }

#define STORE(name) \
    template <typename T, typename Value> __device__ void name(T *address, Value value) { \
        *address = value; \
    }

LOAD(__ldca)
LOAD(__ldcg)
LOAD(__ldcs)
LOAD(__ldlu)
LOAD(__ldcv)
STORE(__stwb)
STORE(__stcg)
STORE(__stcs)
STORE(__stwt)
#undef LOAD
#undef STORE
