// Templates, functors, lambdas and constant expressions in kernels.
#include <cstdio>
#include <type_traits>

namespace shapes {
enum class Mode { Add, Scale };
__host__ __device__ int weight(Mode mode) { return mode == Mode::Add ? 1 : 2; }
}

template <typename T> struct Shared {
    __device__ operator T *() {
        extern __shared__ int words[];
        return (T *)words;
    }
};
template <typename T> __device__ const T &larger(const T &a, const T &b) { return a < b ? b : a; }
template <typename T> struct Larger { __device__ T operator()(T a, T b) const { return larger(a, b); } };
template <typename T> struct Zero { static constexpr T value = 0; };
template <> struct Zero<float> { static constexpr float value = -1e9f; };

template <int Width> __device__ int warp_sum(int value) {
    return warp_sum<Width / 2>(value + __shfl_xor_sync(~0u, value, Width / 2));
}
template <> __device__ int warp_sum<1>(int value) { return value; }

__host__ __device__ constexpr int threads_for(int size) {
    switch (size) {
    case 4: return 64;
    default: break;
    }
    return 32;
}

template <typename T, typename Operation> __global__ void fold(const T *in, T *out, int n, Operation operation) {
    T *partial = Shared<T>(), own = Zero<T>::value;
    for (int i = threadIdx.x; i < n; i += blockDim.x) own = operation(own, in[i]);
    partial[threadIdx.x] = own;
    for (int half = threads_for(sizeof(T)) / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] = operation(partial[threadIdx.x], partial[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) *out = partial[0];
}

template <typename F> __device__ void each(int n, F visit) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) visit(i);
}
template <typename T> __device__ T total(T only) { return only; }
template <typename T, typename... Rest> __device__ T total(T first, Rest... rest) { return first + total(rest...); }
template <typename T> __device__ int kind(T *) { return 1; }
template <typename T> __device__ int kind(const T *) { return 2; }

struct Range {
    int low, high;
    __device__ constexpr Range(int low = 2, int high = 5) : low(low), high(high) {}
};
__constant__ Range limits;

template <shapes::Mode mode, typename T> __global__ void fill(T *out, int n) {
    __shared__ int tile[threads_for(4)];
    auto [low, high] = limits;
    int steps[2] = {low, high};
    auto [first, second] = steps;
    int visits = 0, base = first;
    each(n, [&](int i) {
        auto shifted = [=](auto x) { return x + base + i; };
        if constexpr (mode == shapes::Mode::Add) out[i] = shifted(T(1));
        else out[i] = shifted(0.5f) * weight(mode);
        visits++;
    });
    tile[threadIdx.x] = warp_sum<32>(visits);
    if (threadIdx.x == 0) {
        printf("%d visits, %d %d %d %d\n", tile[0], total(first, second, 3), kind(out), kind((const T *)out), std::is_integral<T>::value);
    }
}

template <shapes::Mode mode, typename T> void run() {
    constexpr int n = 100, threads = threads_for(sizeof(T));
    T *data;
    cudaMallocManaged(&data, (n + 1) * sizeof(T));
    fill<mode><<<1, 32>>>(data, n);
    fold<<<1, threads, threads * sizeof(T)>>>(data, data + n, n, Larger<T>());
    cudaDeviceSynchronize();
    printf("largest %g\n", double(data[n]));
    cudaFree(data);
}

int main() {
    run<shapes::Mode::Add, long>();
    run<shapes::Mode::Scale, float>();
}
