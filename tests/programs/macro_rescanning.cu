// Preprocessor corners: X macros, rescanning, empty arguments, stringizing and #if arithmetic.
#include <stdio.h>
#define STR_(...) #__VA_ARGS__
#define STR(...) STR_(__VA_ARGS__)
#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define NTH(a, b, c, d, n, ...) n
#define COUNT(...) NTH(__VA_ARGS__, 4, 3, 2, 1)
#define LOG(format, ...) printf("[%s] " format "\n", __func__, ##__VA_ARGS__)
#define OPS(X) X(add, +) X(sub, -) X(shl, <<)
#define DEFINE(name, op) __device__ int do_##name(int a, int b) { return a op b; }
#define SHOW(name, op) LOG("%s %d", #op, do_##name(9, 2));
#define f(a) a * g
#define g(a) f(a)
#define UNROLL _Pragma("unroll")
OPS(DEFINE)
#if -1 < 0u || (0 && 1 / 0)
#error unsigned comparison
#elif 'A' == 65 && (1 ? 2 : 3) << 40 > 0xffffffff && !defined NOTHING && true
#define PICK 1
#endif
__global__ void kernel() {
    OPS(SHOW)
    int sum = 0;
    UNROLL
    for (int i = 0; i < 4; i++) sum += CAT(1, 0) + CAT(, 2);
    LOG("%d %d", sum, COUNT(a, (b, c), d));
    LOG("no arguments");
}
int main() {
    puts(STR(f(2)(9)));
    puts(STR_(  "a\n"   '\''  ,b ));
    printf("%d %g %d\n", PICK, CAT(1e, 3), __LINE__);
    int first = __COUNTER__;
    printf("%d\n", __COUNTER__ - first);
    printf("%d %d %a\n", 0b1010, 1'000'000, 0x1.8p3);
    puts("\x41\101");
    kernel<<<1, 1>>>();
    cudaDeviceSynchronize();
}
