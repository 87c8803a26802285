#include <cstdio>

// Shot i is aimed at target i % n. It hits if d[i] is
// below 0.5, and no target is hit more than once.
__global__ void shoot(int *hits, int *by, float *d, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 4 * n)
        return;
    int x = i % n;
    if (d[i] < 0.5f) {
        hits[x] += 1;
        by[x] = i;
    }
}

__managed__ int hits[256], by[256];
__managed__ float d[1024];

int main() {
    const int n = 32;
    const int threads = 64;
    for (int i = 0; i < 4 * n; i++)
        d[i] = i / n == i % n % 5 ? 0.1f : 0.9f;
    int blocks = (4 * n + threads - 1) / threads;
    shoot<<<blocks, threads>>>(hits, by, d, n);
    cudaDeviceSynchronize();
    int total = 0, sum = 0;
    for (int x = 0; x < n; x++) {
        total += hits[x];
        sum += by[x] * (x % 7 + 1);
    }
    printf("%d hits, checksum %d\n", total, sum);
}
