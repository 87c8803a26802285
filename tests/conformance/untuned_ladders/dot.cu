// Dot products and axpy over two million floats, in the forms that courses compare.
#include "../ladders/ladder.cuh"
const int N = 1 << 21;

__global__ void axpy(const float *x, float *y, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) y[i] += 2 * x[i];
}

__global__ void axpy_restrict(const float *__restrict__ x, float *__restrict__ y, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) y[i] += 2 * x[i];
}

__global__ void dot_by_tree(const float *x, const float *y, float *out, int n) {
    __shared__ float part[256];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
    part[threadIdx.x] = sum;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (threadIdx.x < gap) part[threadIdx.x] += part[threadIdx.x + gap];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void dot_by_one_thread(const float *x, const float *y, float *out) {
    __shared__ float part[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    part[threadIdx.x] = x[i] * y[i];
    __syncthreads();
    if (threadIdx.x == 0) {
        float sum = 0;
        for (int j = 0; j < blockDim.x; j++) sum += part[j];
        out[blockIdx.x] = sum;
    }
}

__global__ void dot_by_fours(const float4 *x, const float4 *y, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 a = x[i], b = y[i];
    float sum = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0) out[i / 32] = sum;
}

int main() {
    float *x = numbers<float>(N, 4), *y = numbers<float>(N, 3), *out = numbers<float>(N / 128, 1);
    axpy<<<16, 256>>>(x, y, N); show("sixteen blocks", y, N);
    axpy_restrict<<<16, 256>>>(x, y, N); show("restrict", y, N);
    axpy<<<1056, 256>>>(x, y, N); show("full", y, N);
    dot_by_tree<<<32, 256>>>(x, y, out, N); show("few trees", out, 32);
    dot_by_tree<<<1024, 256>>>(x, y, out, N); show("many trees", out, 1024);
    dot_by_one_thread<<<N / 256, 256>>>(x, y, out); show("one thread", out, N / 256);
    dot_by_fours<<<N / 1024, 256>>>((float4 *)x, (float4 *)y, out); show("fours", out, N / 128);
}
