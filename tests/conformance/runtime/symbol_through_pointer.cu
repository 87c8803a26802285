// The host has only a stand-in for the address of a device variable.
#include <cstdio>
__device__ int d[4] = {1, 2, 3, 4};
__global__ void k(int *p) { printf("%d\n", p[1]); }
void run(int *p) { k<<<1, 1>>>(p); }
int main() { run(d); printf("sync %d\n", cudaDeviceSynchronize()); }
