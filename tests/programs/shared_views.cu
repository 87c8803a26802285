// Shared memory seen through several types: carved dynamic storage, helper statics and vector layout.
#include <stdio.h>
extern __shared__ __align__(16) unsigned char pool[];
__host__ __device__ inline float2 plus(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
template <typename T> __device__ T mirrored(T value, int t) {
    __shared__ T slots[24];
    slots[t] = value;
    __syncthreads();
    T result = slots[23 - t];
    __syncthreads();
    return result;
}
__global__ void __launch_bounds__(64, 2) kernel(float4 *__restrict__ out) {
    const uint3 id = threadIdx;
    dim3 size = blockDim;
    int t = (id.z * size.y + id.y) * size.x + id.x;
    double2 *pairs = reinterpret_cast<double2 *>(pool);
    uchar4 *pixels = (uchar4 *)(pairs + 24);
    pairs[t] = make_double2(t, -t);
    pixels[t] = make_uchar4(t, 1, 2, 255);
    __syncthreads();
    extern __shared__ unsigned words[];
    float2 sum = plus(mirrored(make_float2(t, 1), t), float2{0.5f, 0.25f});
    float4 result;
    result.x = sum.x + sum.y;
    result.y = mirrored<char>(t, t) + mirrored<char>(2 * t, t);
    result.z = words[96 + (t + 1) % 24] & 0xffff;
    (&result.x)[3] = ((double *)pool)[47 - t];
    out[blockIdx.z * 24 + t] = result;
}
int main() {
    printf("%zu %zu %zu %zu\n", alignof(char3), alignof(short4), alignof(float3), alignof(longlong2));
    float4 *out;
    cudaMallocManaged(&out, 48 * sizeof(float4));
    dim3 grid;
    grid.z = 2;
    kernel<<<grid, {2, 3, 4}, 24 * 20>>>(out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 48; i += 7) printf("%g %g %g %g\n", out[i].x, out[i].y, out[i].z, out[i].w);
}
