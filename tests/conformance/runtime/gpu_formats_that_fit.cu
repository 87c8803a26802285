// expect h100: clean
#include <cstdio>
__global__ void k(int i, long l, float f, char c) {
    printf("a %d %ld %f %c %s|\n", i, l, f, c, "text");
    printf("b %hd %hu %lld %llu %llx|\n", (short)-i, (unsigned short)i, (long long)l, (unsigned long long)l, (unsigned long long)l);
    printf("c %5d %-5d| %05d %+d % d %#x %#o|\n", i, i, i, i, i, i, i);
    printf("d %e %g %10.3f %lf %a %E %G|\n", f, f, f, (double)f, f, f, f);
    printf("e %.2s %8s %-8s| %%|\n", "text", "text", "text");
    printf("f %p %s|\n", (void *)0, (char *)0);
    int none = printf("g\n"), two = printf("h %d %d\n", i, i);
    printf("i %d %d\n", none, two);
}
int main() { k<<<1, 1>>>(42, 1L << 40, 1.5f, 'x'); cudaDeviceSynchronize(); }
