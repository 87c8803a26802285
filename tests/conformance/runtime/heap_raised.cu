// expect h100: clean
#include <cstdio>
#include <cstdlib>
__global__ void k() {
    for (int round = 0; round < 5; round++) {
        char *p = (char *)malloc(16 << 20);
        printf("%s\n", p ? "got" : "NULL");
        *(volatile char *)p = 1;
        free(p);
    }
}
int main() { cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20); k<<<1, 1>>>(); cudaDeviceSynchronize(); }
