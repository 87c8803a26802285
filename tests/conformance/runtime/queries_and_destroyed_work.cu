// expect h100: clean
// A stream or an event may be destroyed while its work is still queued.
#include <cstdio>
__global__ void slow(int *p, int v) { float x = 1; for (int i = 0; i < 200000; i++) x = x * 0.999f + 1; *p += v * (x > 0); }
int main() {
    int *p;
    cudaMallocManaged(&p, 4);
    *p = 0;
    cudaStream_t a, b;
    cudaEvent_t e;
    cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
    cudaEventCreate(&e);
    slow<<<1, 1, 0, a>>>(p, 1);
    cudaEventRecord(e, a);
    cudaStreamWaitEvent(b, e);
    printf("destroy %d", cudaEventDestroy(e));
    printf(" %d\n", cudaStreamDestroy(a));
    printf("held %d, default %d\n", cudaStreamQuery(b), cudaStreamQuery(0));
    slow<<<1, 1, 0, b>>>(p, 10);
    cudaStreamSynchronize(b);
    printf("%d, query %d\n", *p, cudaStreamQuery(b));
}
