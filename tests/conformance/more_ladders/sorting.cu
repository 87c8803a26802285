// Sorting, ranking and picking out, on blocks of integers.
#include "../ladders/ladder.cuh"
const int N = 1 << 18, T = 256;

__global__ void bitonic_step(int *data, int size, int gap) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ gap;
    if (other > i && (data[i] > data[other]) == ((i & size) == 0)) {
        int kept = data[i];
        data[i] = data[other];
        data[other] = kept;
    }
}

__global__ void bitonic_block(const int *in, int *out) {
    __shared__ int s[T];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * T + t];
    __syncthreads();
    for (int size = 2; size <= blockDim.x; size *= 2)
        for (int gap = size / 2; gap > 0; gap /= 2) {
            unsigned other = t ^ gap;
            if (other > t) {
                int a = s[t], b = s[other];
                if ((a > b) == ((t & size) == 0)) s[t] = b, s[other] = a;
            }
            __syncthreads();
        }
    out[blockIdx.x * T + t] = s[t];
}

__global__ void by_rank(const int *in, int *out) {
    __shared__ int s[T];
    int t = threadIdx.x, mine = s[t] = in[blockIdx.x * T + t], rank = 0;
    __syncthreads();
    for (int i = 0; i < T; i++) rank += s[i] < mine || (s[i] == mine && i < t);
    out[blockIdx.x * T + rank] = mine;
}

__global__ void odd_even(const int *in, int *out, int n) {
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = in[blockIdx.x * n + t], s[t + 32] = in[blockIdx.x * n + t + 32];
    for (int phase = 0; phase < n; phase++) {
        __syncthreads();
        int at = 2 * t + phase % 2;
        if (at + 1 < n && s[at] > s[at + 1]) { int kept = s[at]; s[at] = s[at + 1]; s[at + 1] = kept; }
    }
    __syncthreads();
    out[blockIdx.x * n + t] = s[t], out[blockIdx.x * n + t + 32] = s[t + 32];
}

__global__ void keep_even(const int *in, int *out, int *count) {
    int v = in[blockIdx.x * T + threadIdx.x];
    if (v % 2 == 0) out[atomicAdd(count, 1)] = v;
}

__global__ void largest(const int *in, int *top) { atomicMax(top, in[blockIdx.x * T + threadIdx.x]); }
__global__ void float_sum(const int *in, float *sum) { atomicAdd(sum, in[blockIdx.x * T + threadIdx.x] & 1); }

int main() {
    int *in = numbers<int>(N, 10000), *out = numbers<int>(N, 1), *count = numbers<int>(1, 1);
    float *sum = numbers<float>(1, 1);
    bitonic_block<<<N / T, T>>>(in, out); show("bitonic", out, N);
    by_rank<<<N / T, T>>>(in, out); show("rank", out, N);
    odd_even<<<N / 64, 32>>>(in, out, 64); show("odd and even", out, N);
    bitonic_step<<<N / T, T>>>(out, 1024, 512); show("step", out, N);
    keep_even<<<N / T, T>>>(in, out, count); show("kept", count, 1);
    largest<<<N / T, T>>>(in, count); show("largest", count, 1);
    float_sum<<<N / T, T>>>(in, sum); show("sum", sum, 1);
}
