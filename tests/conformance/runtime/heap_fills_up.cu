// The kernels' heap is shared, outlives a launch, and is closed to the runtime.
#include <cstdio>
#include <cstdlib>
__device__ void *kept[8];
__global__ void take(int i) { kept[i] = malloc(3 << 20); printf("%d %s\n", i, kept[i] ? "got" : "NULL"); }
__global__ void give(int i) { free(kept[i]); }
int main() {
    for (int i = 0; i < 3; i++) take<<<1, 1>>>(i);
    give<<<1, 1>>>(0);
    take<<<1, 1>>>(3);
    void *p;
    int h;
    cudaMemcpyFromSymbol(&p, kept, 8, 8);
    printf("copy %d\n", cudaMemcpy(&h, p, 4, cudaMemcpyDeviceToHost));
    printf("free %d\n", cudaFree(p));
    printf("limit %d\n", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
}
