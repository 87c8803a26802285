// Bit-fields: their layout, their signs, lists that fill them, and updates that wrap.
#include <cstdio>
#include <cstring>

enum Colour { RED, GREEN, BLUE };
struct Pixel { unsigned short r : 5, g : 6, b : 5; };
struct Mixed { char c; int small : 4; unsigned : 3; bool flag : 1; Colour colour : 3; int : 0; long long wide : 40; unsigned last : 30; };
union Float { float value; struct { unsigned mantissa : 23, exponent : 8, sign : 1; } parts; };
struct Counter {
    unsigned count : 3, laps : 13;
    __host__ __device__ Counter(int start) : count(start), laps(0) {}
    __host__ __device__ void step() { if (++count == 0) laps += 2; }
};
__device__ Pixel white = {31, 63, 31};
__managed__ Pixel pixels[32];

__host__ __device__ void show(int n) {
    Mixed m;
    m.c = 'x', m.small = n, m.flag = n, m.colour = BLUE, m.wide = -5000000000LL * n, m.last = -1;
    int old = m.small++;
    printf("%c %d %d %d %d %lld %u %d\n", m.c, old, m.small, m.flag, m.colour, (long long)m.wide, m.last, m.last - (1 << 30) < 0);
    Mixed listed = {'y', -n, true, GREEN, 7};
    printf("%c %d %d %d %lld %d\n", listed.c, listed.small, listed.flag, listed.colour, (long long)listed.wide, (listed.small = 9) + 1);
    Float f = {-6.5f};
    f.parts.exponent += 1;
    Counter counter(n);
    for (int i = 0; i < 20; i++) counter.step();
    printf("%u %x %g %d %d\n", f.parts.sign, f.parts.mantissa, f.value, counter.count, counter.laps);
}
__global__ void paint() {
    Pixel *pixel = &pixels[threadIdx.x];
    *pixel = white;
    pixel->g -= threadIdx.x;
    pixel->b = pixel->r >> 1;
    if (threadIdx.x == 0) show(7);
}

int main() {
    printf("%zu %zu %zu %zu\n", sizeof(Pixel), sizeof(Mixed), alignof(Mixed), sizeof(Counter));
    show(7);
    paint<<<1, 32>>>();
    cudaDeviceSynchronize();
    unsigned short bits;
    memcpy(&bits, &pixels[5], 2);
    long double third = 1.0L / 3;
    printf("%x %.6Lf\n", bits, third);
}
