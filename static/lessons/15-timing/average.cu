#include <stdio.h>

__global__ void churn(unsigned *out, int rounds) {
    unsigned v = threadIdx.x;
    for (int i = 0; i < rounds; i++)
        v = v * v + 12345;
    out[threadIdx.x] = v;
}

int main() {
    const int rounds = 200;
    const int runs = 10;
    unsigned *out;
    cudaMalloc(&out, 32 * sizeof(unsigned));
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    churn<<<1, 32>>>(out, rounds); // warm-up
    cudaDeviceSynchronize();
    cudaEventRecord(start);
    for (int run = 0; run < runs; run++)
        churn<<<1, 32>>>(out, rounds);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    printf("%.1f microseconds each\n", ms * 1000 / runs);
}
