// Barrier-heavy: a tree reduction of a million values with a shrinking active mask.
#include <cstdio>

__global__ void reduce(int *in, int *out) {
    __shared__ int cells[256];
    int t = threadIdx.x;
    cells[t] = in[blockIdx.x * 256 + t];
    __syncthreads();
    for (int s = 128; s > 0; s >>= 1) {
        if (t < s) {
            cells[t] += cells[t + s];
        }
        __syncthreads();
    }
    if (t == 0) {
        out[blockIdx.x] = cells[0];
    }
}

int main() {
    const int n = 1 << 20;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n / 256 * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = i % 17;
    }
    reduce<<<n / 256, 256>>>(in, out);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n / 256; i++) {
        sum += (long long)out[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
