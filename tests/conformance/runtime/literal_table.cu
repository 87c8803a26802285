// A constant that only the host names is not on the GPU.
#include <cstdio>
constexpr int table[2] = {4, 5};
__global__ void k(const int *t) { printf("%d\n", t[1]); }
int main() { k<<<1, 1>>>(table); printf("sync %d\n", cudaDeviceSynchronize()); }
