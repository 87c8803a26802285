// Promotions, compound assignment on narrow types, literal types and saturating device casts.
#include <stdio.h>
#include <stdint.h>
#include <limits.h>
#include <math.h>
__host__ __device__ void promotions(int one) {
    unsigned char byte = 250;
    byte += 10 * one;
    signed char small = -128;
    small >>= one;
    short half = 7;
    half *= 1.6;
    bool flag = 0.25f;
    flag += 2;
    unsigned short wide = 65535;
    wide /= -one;
    printf("%d %d %d %d %d\n", byte, small, half, flag, wide);
    printf("%d %d %d\n", -one < 1u, -1L * one < 1u, -1LL * one < 1ul);
    printf("%d %d %d %d\n", (int)sizeof(2147483648), (int)sizeof(0x80000000), (int)sizeof('a'), (int)sizeof(one ? byte : byte));
    printf("%lld %lld\n", (long long)(one ? -1 : 1u), (long long)~byte);
    uint64_t big = 0x8000008000000001ull * one;
    printf("%.1f %.1f %llu\n", (float)big, (double)big, (unsigned long long)(1.5e19 * one));
    int sum = 16777217;
    sum += 0.0f * one;
    printf("%d %d %d\n", sum, -7 * one / 2, -7 * one % 2);
}
__global__ void kernel(int one, float huge, float nan) {
    promotions(one);
    printf("%d %d %u %u\n", (int)huge, (int)-huge, (unsigned)huge, (unsigned)-huge);
    printf("%d %lld %d\n", (int)nan, (long long)nan, (int)(double)nan);
    printf("%d %d %u\n", one << (31 + one), -one >> (40 * one), 8u >> (33 * one));
}
int main() {
    promotions(1);
    kernel<<<1, 1>>>(1, 1e30f, NAN);
    cudaDeviceSynchronize();
}
