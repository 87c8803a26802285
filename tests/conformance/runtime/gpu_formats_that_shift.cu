// Every value that these print comes from the arguments, however wrongly.
#include <cstdio>
__global__ void k(size_t i, long long big, float f, short s) {
    printf("%d %d %d\n", i, i + 1, i + 2);
    printf("%u %f %d\n", threadIdx.x + i, f, s);
    printf("%d %d %f\n", s, s, big);
    printf("%lld %d\n", s, s, s);
    printf("%x %x %c\n", f, 'A');
    printf("%hd %lu\n", big, i);
}
int main() { k<<<1, 1>>>(5, 1LL << 62, 0.1f, -2); cudaDeviceSynchronize(); }
