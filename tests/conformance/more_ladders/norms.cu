// Layer normalisation of 2,048 rows of 768, and sums along either axis.
#include "../ladders/ladder.cuh"
const int ROWS = 2048, COLS = 768;

__device__ float warp_sum(float v) {
    for (int gap = 16; gap > 0; gap >>= 1) v += __shfl_xor_sync(~0u, v, gap);
    return v;
}

__global__ void by_threads(const float *in, const float *gain, float *out, int cols) {
    const float *x = in + (blockIdx.x * blockDim.x + threadIdx.x) * cols;
    float *y = out + (x - in), mean = 0, spread = 0;
    for (int c = 0; c < cols; c++) mean += x[c];
    mean /= cols;
    for (int c = 0; c < cols; c++) spread += (x[c] - mean) * (x[c] - mean);
    float scale = rsqrtf(spread / cols + 1e-5f);
    for (int c = 0; c < cols; c++) y[c] = (x[c] - mean) * scale * gain[c] + 9;
}

__global__ void by_warps(const float *__restrict__ in, const float *__restrict__ gain, float *__restrict__ out, int cols) {
    int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    float sum = 0, squares = 0;
    for (int c = lane; c < cols; c += 32) {
        float v = in[row * cols + c];
        sum += v, squares += v * v;
    }
    float mean = warp_sum(sum) / cols, scale = rsqrtf(warp_sum(squares) / cols - mean * mean + 1e-5f);
    for (int c = lane; c < cols; c += 32) out[row * cols + c] = (in[row * cols + c] - mean) * scale * gain[c] + 9;
}

__global__ void by_blocks(const float *in, const float *gain, float *out, int cols) {
    __shared__ float totals[2];
    int t = threadIdx.x;
    if (t < 2) totals[t] = 0;
    __syncthreads();
    float v = in[blockIdx.x * cols + t], sum = warp_sum(v), squares = warp_sum(v * v);
    if (t % 32 == 0) atomicAdd(&totals[0], sum), atomicAdd(&totals[1], squares);
    __syncthreads();
    float mean = totals[0] / cols;
    out[blockIdx.x * cols + t] = (v - mean) / sqrtf(totals[1] / cols - mean * mean + 1e-5f) * gain[t] + 9;
}

__global__ void column_sums(const float *in, float *out, int rows, int cols) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += in[r * cols + c];
    out[c] = sum;
}

__global__ void column_sums_in_parts(const float *in, float *out, int cols) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int r = 0; r < 32; r++) sum += in[(blockIdx.y * 32 + r) * cols + c];
    atomicAdd(&out[c], sum);
}

int main() {
    float *in = numbers<float>(ROWS * COLS, 7), *gain = numbers<float>(COLS, 3), *out = numbers<float>(ROWS * COLS, 1);
    by_threads<<<ROWS / 128, 128>>>(in, gain, out, COLS); show("threads", out, COLS);
    by_warps<<<ROWS / 8, 256>>>(in, gain, out, COLS); show("warps", out, COLS);
    by_blocks<<<ROWS, COLS>>>(in, gain, out, COLS); show("blocks", out, COLS);
    column_sums<<<COLS / 64, 64>>>(in, out, ROWS, COLS); show("columns", out, COLS);
    column_sums_in_parts<<<dim3(COLS / 128, ROWS / 32), 128>>>(in, out, COLS); show("parts", out, COLS);
}
