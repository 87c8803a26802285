// The softmax of each of 1,024 rows of 1,024, and two ways to normalise them.
#include "../ladders/ladder.cuh"
const int ROWS = 1024, COLS = 1024;

__global__ void thread_a_row(const float *in, float *out, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float top = -1e30f, sum = 0;
    for (int c = 0; c < cols; c++) top = fmaxf(top, in[row * cols + c]);
    for (int c = 0; c < cols; c++) sum += expf(in[row * cols + c] - top);
    for (int c = 0; c < cols; c++) out[row * cols + c] = expf(in[row * cols + c] - top) / sum;
}

__global__ void block_a_row(const float *in, float *out, int cols) {
    __shared__ float s[256];
    const float *row = in + blockIdx.x * cols;
    int t = threadIdx.x;
    float top = -1e30f, sum = 0;
    for (int c = t; c < cols; c += blockDim.x) top = fmaxf(top, row[c]);
    s[t] = top;
    for (int gap = 128; gap > 0; gap >>= 1) {
        __syncthreads();
        if (t < gap) s[t] = fmaxf(s[t], s[t + gap]);
    }
    __syncthreads();
    top = s[0];
    __syncthreads();
    for (int c = t; c < cols; c += blockDim.x) sum += expf(row[c] - top);
    s[t] = sum;
    for (int gap = 128; gap > 0; gap >>= 1) {
        __syncthreads();
        if (t < gap) s[t] += s[t + gap];
    }
    __syncthreads();
    for (int c = t; c < cols; c += blockDim.x) out[blockIdx.x * cols + c] = expf(row[c] - top) / s[0];
}

__global__ void warp_a_row(const float *__restrict__ in, float *__restrict__ out) {
    int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    float v[COLS / 32], top = -1e30f, sum = 0;
#pragma unroll
    for (int i = 0; i < COLS / 32; i++) top = fmaxf(top, v[i] = in[row * COLS + i * 32 + lane]);
    for (int gap = 16; gap; gap /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, gap));
#pragma unroll
    for (int i = 0; i < COLS / 32; i++) sum += v[i] = __expf(v[i] - top);
    for (int gap = 16; gap; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    float scale = 1 / sum;
#pragma unroll
    for (int i = 0; i < COLS / 32; i++) out[row * COLS + i * 32 + lane] = v[i] * scale;
}

__global__ void online(const float *in, float *out, int cols) {
    int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    float top = -1e30f, sum = 0;
    for (int c = lane; c < cols; c += 32) {
        float x = in[row * cols + c];
        if (x > top) { sum *= expf(top - x); top = x; }
        sum += expf(x - top);
    }
    for (int gap = 16; gap; gap /= 2) {
        float other = __shfl_xor_sync(~0u, top, gap), more = __shfl_xor_sync(~0u, sum, gap), both = fmaxf(top, other);
        sum = sum * expf(top - both) + more * expf(other - both);
        top = both;
    }
    for (int c = lane; c < cols; c += 32) out[row * cols + c] = expf(in[row * cols + c] - top) / sum;
}

__global__ void gelu(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float x = in[i];
    out[i] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

int main() {
    float *in = numbers<float>(ROWS * COLS, 9), *out = numbers<float>(ROWS * COLS, 1);
    thread_a_row<<<ROWS / 64, 64>>>(in, out, COLS); show("threads", out, COLS);
    block_a_row<<<ROWS, 256>>>(in, out, COLS); show("blocks", out, COLS);
    warp_a_row<<<ROWS / 4, 128>>>(in, out); show("warps", out, COLS);
    online<<<ROWS / 4, 128>>>(in, out, COLS); show("online", out, COLS);
    gelu<<<ROWS * COLS / 512, 512>>>(in, out, ROWS * COLS); show("gelu", out, COLS);
}
