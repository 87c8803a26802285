// expect h100: clean
#include <cstdio>
__device__ int d = 5, zero;
__constant__ int c = 6;
__global__ void change() { d++; zero++; }
__global__ void tell() { printf("%d %d %d\n", d, zero, c); }
int main() {
    int nine = 9;
    size_t heap;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20);
    cudaMemcpyToSymbol(c, &nine, 4);
    change<<<1, 1>>>();
    tell<<<1, 1>>>();
    printf("reset %d\n", cudaDeviceReset());
    tell<<<1, 1>>>();
    cudaDeviceSynchronize();
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    printf("heap %zu\n", heap);
}
