#include <time.h>
#include <stdio.h>

__global__ void churn(unsigned *out, int rounds) {
    unsigned v = threadIdx.x;
    for (int i = 0; i < rounds; i++)
        v = v * v + 12345;
    out[threadIdx.x] = v;
}

double microseconds() {
    timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

int main() {
    const int rounds = 200;
    unsigned *out;
    cudaMalloc(&out, 32 * sizeof(unsigned));
    churn<<<1, 32>>>(out, 1);
    cudaDeviceSynchronize();
    double start = microseconds();
    churn<<<1, 32>>>(out, rounds);
    double stop = microseconds();
    printf("%.1f microseconds\n", stop - start);
    cudaDeviceSynchronize();
}
