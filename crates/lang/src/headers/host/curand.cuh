// cuRAND's calls on the host, with its default generator.

typedef enum curandStatus {
    CURAND_STATUS_SUCCESS,
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_ALLOCATION_FAILED,
    CURAND_STATUS_TYPE_ERROR,
    CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE
} curandStatus_t;

typedef enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = 100,
    CURAND_RNG_PSEUDO_XORWOW
} curandRngType_t;

// A generator is 4,096 subsequences, which take turns to give a number or a pair.
typedef struct curandGenerator_st {
    curandState *states;
    unsigned long long seed, offset;
    unsigned next;
    bool is_seeded;
    cudaStream_t stream;
} *curandGenerator_t;

namespace cuRAND {
constexpr unsigned __STREAMS = 4096;

__global__ void __seed(curandState *states, unsigned long long seed, unsigned long long offset) {
    unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(seed, own, offset / __STREAMS + (own < offset % __STREAMS), states + own);
}

template <typename Draw>
__global__ void __generate(curandState *states, unsigned first, size_t count, Draw draw) {
    unsigned turn = blockIdx.x * blockDim.x + threadIdx.x, own = (first + turn) % __STREAMS;
    curandState state = states[own];
    for (size_t i = turn; i < count; i += __STREAMS) draw(&state, i);
    states[own] = state;
}

template <typename Draw>
curandStatus_t __fill(curandGenerator_t generator, size_t count, size_t bytes, Draw draw) {
    if (curandStatus_t status = curandGenerateSeeds(generator)) return status;
    __library_work(bytes);
    __generate<<<__STREAMS / 256, 256, 0, generator->stream>>>(generator->states, generator->next,
                                                               count, draw);
    generator->next = (generator->next + count) % __STREAMS;
    return CURAND_STATUS_SUCCESS;
}
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
    *generator = new curandGenerator_st{};
    cudaMalloc(&(*generator)->states, cuRAND::__STREAMS * sizeof(curandState));
    return CURAND_STATUS_SUCCESS;
}

#define REQUIRE_GENERATOR if (!generator) return CURAND_STATUS_NOT_INITIALIZED

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    REQUIRE_GENERATOR;
    cudaFree(generator->states);
    delete generator;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    REQUIRE_GENERATOR;
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
    REQUIRE_GENERATOR;
    generator->seed = seed;
    generator->is_seeded = false;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    REQUIRE_GENERATOR;
    generator->offset = offset;
    generator->is_seeded = false;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    REQUIRE_GENERATOR;
    if (generator->is_seeded) return CURAND_STATUS_SUCCESS;
    cuRAND::__seed<<<cuRAND::__STREAMS / 256, 256, 0, generator->stream>>>(
        generator->states, generator->seed, generator->offset);
    generator->next = generator->offset % cuRAND::__STREAMS;
    generator->is_seeded = true;
    return CURAND_STATUS_SUCCESS;
}

#undef REQUIRE_GENERATOR

#define SINGLES(name, T, draw) \
    curandStatus_t name(curandGenerator_t generator, T *numbers, size_t count) { \
        return cuRAND::__fill( \
            generator, count, count * sizeof(T), \
            [=] __device__(curandState *state, size_t i) { numbers[i] = draw(state); }); \
    }

SINGLES(curandGenerate, unsigned, curand)
SINGLES(curandGenerateUniform, float, curand_uniform)
SINGLES(curandGenerateUniformDouble, double, curand_uniform_double)
#undef SINGLES

#define PAIRS(name, T, draw, finish) \
    curandStatus_t name(curandGenerator_t generator, T *numbers, size_t count, T mean, \
                        T deviation) { \
        if (count % 2) return CURAND_STATUS_LENGTH_NOT_MULTIPLE; \
        return cuRAND::__fill(generator, count / 2, count * sizeof(T), \
                              [=] __device__(curandState *state, size_t i) { \
            T##2 pair = draw(state); \
            numbers[2 * i] = finish(fma(deviation, pair.x, mean)); \
            numbers[2 * i + 1] = finish(fma(deviation, pair.y, mean)); \
        }); \
    }

PAIRS(curandGenerateNormal, float, curand_normal2, )
PAIRS(curandGenerateNormalDouble, double, curand_normal2_double, )
PAIRS(curandGenerateLogNormal, float, curand_normal2, expf)
PAIRS(curandGenerateLogNormalDouble, double, curand_normal2_double, exp)
#undef PAIRS
