#include <cstdio>

// Job 0 is long. All the others are short.
__global__ void work(int *out, long long *took, int n) {
    int t = threadIdx.x;
    long long start = clock64();
    for (int job = t; job < n; job += blockDim.x) {
        int rounds = job == 0 ? 20 : 1, v = job;
        for (int r = 0; r < rounds; r++)
            v += v / 8 + r;
        out[job] = v;
    }
    took[t] = clock64() - start;
}

__managed__ int out[128];
__managed__ long long took[64];

int main() {
    work<<<1, 64>>>(out, took, 128);
    cudaDeviceSynchronize();
    printf("thread 0: %lld cycles\n", took[0]);
    printf("thread 1: %lld cycles\n", took[1]);
    printf("thread 32: %lld cycles\n", took[32]);
}
