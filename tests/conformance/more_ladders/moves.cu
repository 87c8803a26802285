// Ways to move 4 million words about, and to count them.
#include "../ladders/ladder.cuh"
const int N = 1 << 22, T = 256;

__global__ void reverse(const int *in, int *out, int n) {
    int i = blockIdx.x * T + threadIdx.x;
    out[n - 1 - i] = in[i];
}

__global__ void chunk_a_thread(const int *in, int *out, int each) {
    int first = (blockIdx.x * T + threadIdx.x) * each;
    for (int i = first; i < first + each; i++) out[i] = in[i];
}

__global__ void by_bytes(const char *in, char *out, size_t n) {
    for (size_t i = blockIdx.x * T + threadIdx.x; i < n; i += gridDim.x * T) out[i] = in[i];
}

__global__ void gather(const int *in, const int *places, int *out) {
    int i = blockIdx.x * T + threadIdx.x;
    out[i] = in[places[i]];
}

__global__ void reverse_bits(const int *in, int *out) {
    unsigned i = blockIdx.x * T + threadIdx.x;
    out[__brev(i) >> 12] = in[i];
}

__global__ void split_pairs(const int2 *in, int *out, int n) {
    int i = blockIdx.x * T + threadIdx.x;
    int2 pair = in[i];
    out[i] = pair.x, out[n + i] = pair.y;
}

__global__ void count_in_many_bins(const int *in, int *bins, int mask) {
    atomicAdd(&bins[in[blockIdx.x * T + threadIdx.x] & mask], 1);
}

__global__ void count_by_votes(const int *in, int *count, int n) {
    for (int i = blockIdx.x * T + threadIdx.x; i < n; i += gridDim.x * T) {
        int found = __popc(__ballot_sync(~0u, in[i] % 3 == 0));
        if (threadIdx.x % 32 == 0) atomicAdd(count, found);
    }
}

int main() {
    int *in = numbers<int>(N, N), *out = numbers<int>(N, 1), *bins = numbers<int>(1 << 14, 1);
    reverse<<<N / T, T>>>(in, out, N); show("reversed", out, N);
    chunk_a_thread<<<N / T / 32, T>>>(in, out, 32); show("chunks", out, N);
    by_bytes<<<1024, T>>>((char *)in, (char *)out, N); show("bytes", out, N);
    gather<<<N / T / 4, T>>>(in, in, out); show("gathered", out, N);
    reverse_bits<<<N / T / 4, T>>>(in, out); show("bits", out, N);
    split_pairs<<<N / T / 2, T>>>((int2 *)in, out, N / 2); show("pairs", out, N);
    count_in_many_bins<<<N / T / 4, T>>>(in, bins, (1 << 14) - 1); show("many bins", bins, 1 << 14);
    count_in_many_bins<<<N / T / 4, T>>>(in, bins, 2047); show("fewer bins", bins, 1 << 14);
    count_by_votes<<<512, T>>>(in, bins, N / 4); show("votes", bins, 1);
}
