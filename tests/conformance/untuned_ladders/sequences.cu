// Merging, run lengths, differences and a table of edit distances.
#include "../ladders/ladder.cuh"
const int N = 1 << 18;

__global__ void fill_rising(int *to, int step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = i * step + mix(i) % step;
}

__device__ int share_of_first(const int *a, const int *b, int n, int k) {
    int low = max(0, k - n), high = min(k, n);
    while (low < high) {
        int middle = (low + high) / 2;
        if (a[middle] <= b[k - middle - 1]) low = middle + 1;
        else high = middle;
    }
    return low;
}

__global__ void merge(const int *a, const int *b, int *out, int n, int each) {
    int k = (blockIdx.x * blockDim.x + threadIdx.x) * each, i = share_of_first(a, b, n, k), j = k - i;
    for (int end = k + each; k < end; k++) out[k] = j >= n || (i < n && a[i] <= b[j]) ? a[i++] : b[j++];
}

__global__ void differences(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n) out[i] = in[i] - in[i - 1];
}

__global__ void run_lengths(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, length = 1;
    while (i + length < n && in[i + length] == in[i]) length++;
    out[i] = length;
}

template <int LENGTH> __global__ void edit_distance(const int *letters, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row[LENGTH + 1];
    for (int x = 0; x <= LENGTH; x++) row[x] = x;
    for (int y = 0; y < 12; y++) {
        int corner = row[0]++;
        for (int x = 1; x <= LENGTH; x++) {
            int best = min(min(row[x], row[x - 1]) + 1, corner + (letters[i + x] != letters[y]));
            corner = row[x];
            row[x] = best;
        }
    }
    out[i] = row[LENGTH];
}

int main() {
    int *a = numbers<int>(N, 1), *b = numbers<int>(N, 1), *bits = numbers<int>(N, 2), *out = numbers<int>(2 * N, 1);
    fill_rising<<<N / 256, 256>>>(a, 5);
    fill_rising<<<N / 256, 256>>>(b, 6);
    merge<<<2 * N / 256, 256>>>(a, b, out, N, 1); show("one each", out, N);
    merge<<<2 * N / 2048, 256>>>(a, b, out, N, 8); show("eight each", out, N);
    merge<<<2 * N / 16384, 128>>>(a, b, out, N, 128); show("128 each", out, N);
    differences<<<N / 256, 256>>>(a, out, N); show("differences", out, N);
    run_lengths<<<N / 256, 256>>>(bits, out, N); show("runs", out, N);
    edit_distance<12><<<256, 256>>>(bits, out); show("short words", out, N);
    edit_distance<40><<<256, 256>>>(bits, out); show("long words", out, N);
}
