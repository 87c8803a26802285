// expect h100: clean
#include <cstdio>
__global__ void slow(float *o) { float x = 1; for (int i = 0; i < 300000; i++) x = x * 0.999f + 1; *o = x; }
int main() {
    float *o, ms;
    cudaMallocManaged(&o, 4);
    cudaStream_t s;
    cudaEvent_t a, b;
    cudaStreamCreate(&s); cudaEventCreate(&a); cudaEventCreate(&b);
    cudaEventRecord(a, s);
    slow<<<1, 1, 0, s>>>(o);
    cudaEventRecord(b, s);
    int polls = 0;
    while (cudaEventQuery(b) == cudaErrorNotReady) polls++;
    printf("polled %d, result %.0f, elapsed %d\n", polls > 0, *o, cudaEventElapsedTime(&ms, a, b));
    slow<<<1, 1, 0, s>>>(o);
    for (polls = 0; cudaStreamQuery(s); polls++) {}
    printf("polled %d, result %.0f, last %d\n", polls > 0, *o, cudaGetLastError());
}
