// CUB in blocks whose last warp is not full, and for the whole GPU.
#include <cstdio>
#include <cub/cub.cuh>

struct Larger { __device__ int operator()(int a, int b) const { return a > b ? a : b; } };
struct IsSmall { __device__ bool operator()(int a) const { return a < 20; } };
struct Running {
    int total;
    __device__ int operator()(int block) { int before = total; total += block; return before; }
};

__global__ void in_block(const int *in, int *out, float *real) {
    const int THREADS = 80;
    using Load = cub::BlockLoad<int, THREADS, 3, cub::BLOCK_LOAD_TRANSPOSE>;
    using Store = cub::BlockStore<int, THREADS, 3, cub::BLOCK_STORE_TRANSPOSE>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Reduce = cub::BlockReduce<int, THREADS>;
    __shared__ union {
        typename Load::TempStorage load;
        typename Store::TempStorage store;
        typename Scan::TempStorage scan;
        typename Reduce::TempStorage reduce;
    } room;
    int items[3], total, largest;
    Running running = {1000};
    for (int tile = 0; tile < 2; tile++) {
        Load(room.load).Load(in + 240 * tile, items, 240 - 5 * tile, 1);
        __syncthreads();
        Scan(room.scan).ExclusiveSum(items, items, running);
        __syncthreads();
        Store(room.store).Store(out + 240 * tile, items);
        __syncthreads();
    }
    Scan(room.scan).InclusiveSum(in[threadIdx.x], out[480 + threadIdx.x], total);
    __syncthreads();
    Scan(room.scan).ExclusiveScan(in[threadIdx.x], out[560 + threadIdx.x], 30, Larger());
    __syncthreads();
    largest = Reduce(room.reduce).Reduce(in[threadIdx.x], Larger(), 40);
    __syncthreads();
    int sum = Reduce(room.reduce).Sum(items);
    float fine = cub::BlockReduce<float, THREADS>().Sum(1.0f / (1 + in[threadIdx.x]));
    if (threadIdx.x == 0) out[640] = total, out[641] = largest, out[642] = sum, *real = fine;
}
__global__ void in_warp(const int *in, int *out) {
    __shared__ cub::WarpScan<int, 8>::TempStorage scans[4];
    __shared__ cub::WarpReduce<int>::TempStorage reduction;
    int total;
    cub::WarpScan<int, 8>(scans[threadIdx.x / 8]).ExclusiveSum(in[threadIdx.x], out[threadIdx.x], total);
    out[32 + threadIdx.x] = total;
    total = cub::WarpReduce<int>(reduction).Sum(in[threadIdx.x], 21);
    if (threadIdx.x == 0) out[64] = total;
}

void show(const char *name, const int *values, int count) {
    cudaDeviceSynchronize();
    long weighted = 0;
    for (int i = 0; i < count; i++) weighted += (i % 17 + 1L) * values[i];
    printf("%s %ld\n", name, weighted);
}
#define WITH_STORAGE(call, ...) { \
    void *storage = nullptr; \
    size_t bytes = 0; \
    call(storage, bytes, __VA_ARGS__); \
    cudaMalloc(&storage, bytes); \
    call(storage, bytes, __VA_ARGS__); \
    cudaFree(storage); }

int main() {
    const int N = 2500;
    int *in, *out, *places, *moved;
    float *real;
    for (int **array : {&in, &out, &places, &moved}) cudaMallocManaged(array, N * sizeof(int));
    cudaMallocManaged(&real, sizeof(float));
    for (int i = 0; i < N; i++) in[i] = i * 37 % 101, places[i] = i;
    in_block<<<1, 80>>>(in, out, real);
    show("block", out, 643);
    printf("%.9g\n", *real);
    in_warp<<<1, 32>>>(in, out);
    show("warp", out, 65);

    WITH_STORAGE(cub::DeviceReduce::Sum, in, out, N)
    WITH_STORAGE(cub::DeviceReduce::Max, in, out + 1, N)
    WITH_STORAGE(cub::DeviceReduce::Reduce, in, out + 2, 0, Larger(), -4)
    WITH_STORAGE(cub::DeviceReduce::ArgMax, in, (cub::KeyValuePair<int, int> *)(out + 4), N)
    show("reduce", out, 6);
    WITH_STORAGE(cub::DeviceScan::ExclusiveSum, in, out, N)
    show("exclusive", out, N);
    WITH_STORAGE(cub::DeviceScan::InclusiveScan, in, out, Larger(), N)
    show("inclusive", out, N);
    WITH_STORAGE(cub::DeviceSelect::If, in, out, moved, N, IsSmall())
    show("selected", out, *moved);
    WITH_STORAGE(cub::DeviceRadixSort::SortPairsDescending, in, out, places, moved, N)
    show("keys", out, N);
    show("values", moved, N);
    WITH_STORAGE(cub::DeviceRadixSort::SortKeys, in, out, N, 1, 4)
    show("digits", out, N);
}
