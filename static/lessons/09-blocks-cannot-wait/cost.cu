#include <stdio.h>

__global__ void phase() {}

int main() {
    const int phases = 50;
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    phase<<<132, 64>>>(); // warm-up
    cudaEventRecord(start);
    for (int i = 0; i < phases; i++)
        phase<<<132, 64>>>();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    printf("%.1f microseconds each\n", ms * 1000 / phases);
}
