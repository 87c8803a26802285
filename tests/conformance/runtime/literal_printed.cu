// A literal of the host is out of reach for `%s` too.
#include <cstdio>
__global__ void k(const char *s) { printf("[%s]\n", s); }
int main() { k<<<1, 1>>>("hello"); printf("sync %d\n", cudaDeviceSynchronize()); }
