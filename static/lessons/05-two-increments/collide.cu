#include <cstdio>

// Four threads share each element of the buffer.
// Only one of the four has d below 0.5.
__global__ void withIf(int *buffer, const float *d) {
    int t = threadIdx.x, x = t % 16;
    if (d[t] < 0.5f)
        buffer[x] += 1;
}

__global__ void branchless(int *buffer, const float *d) {
    int t = threadIdx.x, x = t % 16;
    buffer[x] += (d[t] < 0.5f);
}

__managed__ int a[16], b[16];
__managed__ float d[64];

int main() {
    for (int t = 0; t < 64; t++)
        d[t] = t / 16 == t % 4 ? 0.1f : 0.9f;
    withIf<<<1, 64>>>(a, d);
    branchless<<<1, 64>>>(b, d);
    cudaDeviceSynchronize();
    int sumA = 0, sumB = 0;
    for (int x = 0; x < 16; x++) {
        sumA += a[x];
        sumB += b[x];
    }
    printf("if: %d\nbranchless: %d\n", sumA, sumB);
}
