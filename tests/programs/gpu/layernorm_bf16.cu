// Packets of bfloat16, read and written with hints to the caches.
#include <cuda_bf16.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <iostream>
#include <cstring>
namespace cg = cooperative_groups;
typedef __nv_bfloat16 floatX;

template <class E> struct alignas(16) Packed128 {
    static constexpr size_t size = sizeof(int4) / sizeof(E);
    Packed128() = default;

    __device__ explicit Packed128(int4 bits) { memcpy(&payload, &bits, sizeof(bits)); }

    __device__ E &operator[](int i) { return payload[i]; }

    __device__ int4 bits() const {
        int4 b;
        memcpy(&b, &payload, sizeof(b));
        return b;
    }

    E payload[size];
};

__global__ void norm(floatX *x, floatX *total, int C) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    floatX *row = x + blockIdx.x * C + warp.thread_rank() * 8;
    Packed128<floatX> p(__ldcs(reinterpret_cast<const int4 *>(row)));
    float sum = 0;
    for (int k = 0; k < p.size; k++) sum += (float)p[k];
    float mean = cg::reduce(warp, sum, cg::plus<float>{}) / C;
    for (int k = 0; k < p.size; k++) p[k] = (floatX)((float)p[k] - mean);
    __stcs(reinterpret_cast<int4 *>(row), p.bits());
    floatX first = warp.shfl(p[0], 3);
    if (threadIdx.x == 0)
        atomicAdd(reinterpret_cast<__nv_bfloat162 *>(total) + blockIdx.x, __nv_bfloat162(first, __ldg(total + 7)));
}

int main() {
    floatX *x, *t;
    cudaMallocManaged(&x, 512 * sizeof *x);
    cudaMallocManaged(&t, 16);
    cudaMemset(t, 0, 16);
    cudaDeviceSynchronize();
    for (int i = 0; i < 512; i++) x[i] = __float2bfloat16(i % 19 * 0.37f);
    norm<<<2, 32>>>(x, t, 256);
    cudaDeviceSynchronize();
    for (int i = 0; i < 512; i += 61) std::cout << __bfloat162float(x[i]) << ' ';
    std::cout << float(t[0]) << ' ' << float(t[2]) << std::endl;
}
