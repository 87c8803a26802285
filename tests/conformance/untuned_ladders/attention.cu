// Small neural-network layers: pooling, a convolution over channels, attention scores and embeddings.
#include "../ladders/ladder.cuh"
const int SIDE = 64, CHANNELS = 16, TOKENS = 256, DEPTH = 64;

__global__ void pool(const float *in, float *out, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side / 2 || y >= side / 2) return;
    float best = -1e30f;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++) best = fmaxf(best, in[(2 * y + j) * side + 2 * x + i]);
    out[y * (side / 2) + x] = best;
}

__global__ void layer(const float *in, const float *weights, float *out, int side, int channels) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, map = blockIdx.z;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                if (x + i < side && y + j < side)
                    sum += in[(c * side + y + j) * side + x + i] * weights[(map * channels + c) * 9 + j * 3 + i];
    out[(map * side + y) * side + x] = fmaxf(sum, 0.0f);
}

__global__ void scores(const float *q, const float *k, float *out, int depth) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int d = 0; d < depth; d++) sum += q[row * depth + d] * k[column * depth + d];
    out[row * TOKENS + column] = sum / sqrtf(depth);
}

template <int PAD> __global__ void scores_by_tiles(const float *q, const float *k, float *out) {
    __shared__ float rows[16][DEPTH], columns[16][DEPTH + PAD];
    int tx = threadIdx.x, ty = threadIdx.y;
    for (int d = tx; d < DEPTH; d += 16) {
        rows[ty][d] = q[(blockIdx.y * 16 + ty) * DEPTH + d];
        columns[ty][d] = k[(blockIdx.x * 16 + ty) * DEPTH + d];
    }
    __syncthreads();
    float sum = 0;
    for (int d = 0; d < DEPTH; d++) sum += rows[ty][d] * columns[tx][d];
    out[(blockIdx.y * 16 + ty) * TOKENS + blockIdx.x * 16 + tx] = sum * 0.125f;
}

__global__ void embed(const int *words, const float *table, float *out, int count, int depth) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count * depth; i += stride)
        out[i] = table[words[i / depth] * depth + i % depth];
}

int main() {
    float *image = numbers<float>(1024 * 1024, 9), *weights = numbers<float>(8 * CHANNELS * 9, 3), *out = numbers<float>(1024 * 1024, 1);
    int *words = numbers<int>(8192, 4096);
    dim3 square(16, 16), tokens(TOKENS / 16, TOKENS / 16);
    pool<<<dim3(32, 32), square>>>(image, out, 1024); show("pool", out, 4096);
    layer<<<dim3(SIDE / 16, SIDE / 16, 8), square>>>(image, weights, out, SIDE, CHANNELS); show("layer", out, 4096);
    scores<<<tokens, square>>>(image, image + 65536, out, DEPTH); show("scores", out, 4096);
    scores_by_tiles<0><<<tokens, square>>>(image, image + 65536, out); show("tiles", out, 4096);
    scores_by_tiles<1><<<tokens, square>>>(image, image + 65536, out); show("padded", out, 4096);
    embed<<<32, 256>>>(words, image, out, 8192, DEPTH); show("few blocks", out, 4096);
    embed<<<1024, 256>>>(words, image, out, 8192, DEPTH); show("many blocks", out, 4096);
}
